/* exported showMethod */
/* global byId, element, formatChange, formatNumber, toneOf */

/**
 * @typedef {{number: number, text: string}} Line
 * @typedef {{base: (Line|undefined), diff: (Line|undefined), changed: boolean}} LinePair
 */

const contextLines = 4;
const rowsAtOnce = 600;
const tokenPattern = /[\w.`]+|\s+|[^]/g;
const registerPattern = new RegExp(
    "^([re]?([abcd]x|[sd]il?|[sb]pl?|ip)|[abcd][lh]|r\\d+[dwb]?|[xyz]mm\\d+|k[0-7]|" +
    "[xwvqdshbzp]\\d+(\\.\\w+)?|[xw]zr|fp|lr|pc|x?ip[01])$");

/**
 * @param {string} token
 * @param {boolean} isFirstIndented
 * @returns {string} its class
 */
function tokenKind(token, isFirstIndented) {
    if (/^(G_M\d+_IG|IG|RWD)\d+$/.test(token)) {
        return "label";
    }
    if (/^(\d+|0x[\da-f]+|[\da-f]{8,}h)$/i.test(token)) {
        return "literal";
    }
    if (isFirstIndented) {
        return "op";
    }
    if (/^(ptr|byte|([dqgb]|[xyz]mm)?word|SHORT|reloc)$/.test(token)) {
        return "width";
    }
    return registerPattern.test(token) ? "register" : "";
}

/**
 * Colours a line, and marks what lies between the start and the end that it shares with the other side's.
 * @param {string} text
 * @param {string} other
 * @returns {Array<Node|string>}
 */
function highlight(text, other) {
    const tokens = text.match(tokenPattern) || [];
    const others = other.match(tokenPattern) || [];
    const shorter = Math.min(tokens.length, others.length);
    let [start, end] = [0, 0];
    while (start < shorter && tokens[start] === others[start]) {
        start++;
    }
    while (start + end < shorter && tokens[tokens.length - 1 - end] === others[others.length - 1 - end]) {
        end++;
    }
    const aligned = tokens.length === others.length;
    const comment = tokens.includes(";") ? tokens.indexOf(";") : Infinity;
    return tokens.map((token, index) => {
        const changed = index >= start && index < tokens.length - end &&
            !(aligned && (token === others[index] || !token.trim()));
        const kind = index >= comment ? "comment" : tokenKind(token, index === 1 && !tokens[0].trim());
        return kind || changed ? element("span", changed ? `${kind} changed` : kind, token) : token;
    });
}

/**
 * @param {Line|undefined} line
 * @returns {string|undefined} its mnemonic, or what stands in for one
 */
function firstWord(line) {
    return line && line.text.trim().split(/[\s\d]/, 1)[0];
}

/**
 * Sets removed lines beside added ones. The shorter side waits where that brings like instructions together.
 * @param {Line[]} removed
 * @param {Line[]} added
 * @param {LinePair[]} pairs receives the rows
 */
function pairChanges(removed, added, pairs) {
    for (let left = 0, right = 0; left < removed.length || right < added.length;) {
        const spare = (removed.length - left) - (added.length - right);
        const [longer, at, waiting] =
            spare > 0 ? [removed, left, added[right]] : [added, right, removed[left]];
        const ahead = longer.slice(at, at + Math.min(Math.abs(spare), 30) + 1).map(firstWord);
        const waits = ahead.indexOf(firstWord(waiting)) > 0;
        pairs.push({
            base: waits && spare < 0 ? undefined : removed[left++],
            diff: waits && spare > 0 ? undefined : added[right++],
            changed: true,
        });
    }
}

/**
 * @param {string[]} lines of a unified diff that holds both listings whole
 * @returns {LinePair[]}
 */
function pairLines(lines) {
    const pairs = [];
    let [removed, added, baseNumber, diffNumber] = [[], [], 0, 0];
    for (const line of lines) {
        const text = line.slice(1);
        if (line[0] === "-") {
            removed.push({number: ++baseNumber, text});
        } else if (line[0] === "+") {
            added.push({number: ++diffNumber, text});
        } else if (line[0] === " ") {
            pairChanges(removed, added, pairs);
            [removed, added] = [[], []];
            const [base, diff] = [{number: ++baseNumber, text}, {number: ++diffNumber, text}];
            pairs.push({base, diff, changed: false});
        }
    }
    pairChanges(removed, added, pairs);
    return pairs;
}

/**
 * @param {LinePair} pair
 * @returns {HTMLElement}
 */
function pairRow(pair) {
    const cells = (line, other, change) => {
        const kind = !line ? "void" : pair.changed ? change : "";
        const comparable = other && firstWord(other) === firstWord(line) ? other : line;
        return [
            element("td", `line ${kind}`, line ? String(line.number) : ""),
            element("td", kind, ...(line ? highlight(line.text, comparable.text) : [])),
        ];
    };
    return element("tr", "", ...cells(pair.base, pair.diff, "gone"), ...cells(pair.diff, pair.base, "new"));
}

/**
 * @param {string} label
 * @param {function(): HTMLElement[]} unfold
 * @returns {HTMLElement} a row that a click replaces with those rows
 */
function foldRow(label, unfold) {
    const button = element("button", "", label);
    const cell = element("td", "fold", button);
    const row = element("tr", "", cell);
    cell.colSpan = 4;
    button.addEventListener("click", () => row.replaceWith(...unfold()));
    return row;
}

/**
 * @param {LinePair[]} pairs
 * @param {boolean} folding whether to fold long runs of unchanged lines
 * @returns {HTMLElement[]}
 */
function listingRows(pairs, folding) {
    const nearChange = index =>
        pairs.slice(Math.max(0, index - contextLines), index + contextLines + 1).some(pair => pair.changed);
    const rows = [];
    for (let index = 0; index < pairs.length;) {
        if (rows.length === rowsAtOnce) {
            const rest = pairs.slice(index);
            rows.push(foldRow(`${formatNumber(rest.length)} more lines`, () => listingRows(rest, folding)));
            break;
        }
        let end = index;
        while (folding && end < pairs.length && !nearChange(end)) {
            end++;
        }
        if (end - index > contextLines) {
            const run = pairs.slice(index, end);
            rows.push(foldRow(`${formatNumber(run.length)} unchanged lines`, () => listingRows(run, false)));
            index = end;
        } else {
            rows.push(pairRow(pairs[index++]));
        }
    }
    return rows;
}

/**
 * @param {Detail} detail
 * @returns {HTMLElement[]}
 */
function detailNotes(detail) {
    const notes = [element("p", "dim", detail.about.replace(/ -> /g, " \u2192 "))];
    if (detail.metrics.length) {
        notes.push(element("p", "dim", ...detail.metrics.flatMap(([name, base, diff], index) => [
            `${index ? ", " : ""}${name} ${formatNumber(base)} `,
            element("span", toneOf(diff - base), formatChange(diff - base)),
        ])));
    }
    if (detail.alike) {
        notes.push(element("p", "same", "The listings read alike: what differs is not printed in them."));
    }
    if (detail.inlining) {
        notes.push(element("h3", "", "Inlining decisions that changed"), element("pre", "", detail.inlining));
    }
    return notes;
}

/**
 * @param {Method} method
 */
function showMethod(method) {
    const name = method.tier ? `${method.name} (${method.tier})` : method.name;
    const title = element("div", "title", element("h2", "", name));
    const detail = method.detail;
    byId("viewer").replaceChildren(title);
    if (!detail) {
        const byName = byId("kind").textContent === "analyze" ? "" : ", or with -m and its name";
        title.append(element("p", "dim", "Only the largest changes have listings. For this one, run the " +
            `comparison again with a larger --listings${byName}.`));
        return;
    }
    title.append(...detailNotes(detail));
    const lines = detail.alike ? detail.alike.split("\n").map(line => ` ${line}`) : detail.lines.split("\n");
    // The title already has the name, which can fill half a screen.
    const pairs = pairLines(lines).filter(
        pair => pair.changed || !pair.base.text.startsWith("; Assembly listing for method"));
    const headings = ["", "base", "", "diff"].map(heading => element("th", "", heading));
    byId("viewer").append(element("table", "listing",
        element("thead", "", element("tr", "", ...headings)),
        element("tbody", "", ...listingRows(pairs, !detail.alike))));
}
