/* global byId, element, formatChange, formatNumber, showMethods, toneOf */

/**
 * @param {{title: string, kinds: string, rows: Array<string[]>, omitted: number}} table as in summary.h
 * @returns {HTMLElement}
 */
function tableCard(table) {
    const rows = table.rows.map((texts, row) => {
        const cells = texts.map((text, column) => {
            const kind = table.kinds[column];
            const tone = kind === "c" && {"+": "worse", "-": "better"}[text[0]];
            return element(row === 0 ? "th" : "td", kind === "t" ? "" : `number ${tone || ""}`, text);
        });
        // A terminal needs a name last, for its length; here it reads better first.
        if (table.kinds.indexOf("t") === cells.length - 1) {
            cells.unshift(cells.pop());
        }
        return element("tr", "", ...cells);
    });
    const card = element("section", "card", element("h2", "", table.title), element("table", "", ...rows));
    if (table.omitted > 0) {
        card.append(element("p", "dim", `and ${formatNumber(table.omitted)} more`));
    }
    return card;
}

/**
 * @param {object} summary as write_html.c writes it
 * @returns {Array<Node|string>}
 */
function headline(summary) {
    const totals = summary.totals;
    const change = totals.diffBytes - totals.baseBytes;
    if (totals.compared === 0) {
        return ["Nothing compared"];
    }
    if (totals.methods === 0) {
        return [totals.compared === totals.contexts ? "No differences" : "No differences where compared"];
    }
    const percent = element("small", "", summary.percent);
    return [element("span", toneOf(change), `${formatChange(change)} bytes`, percent)];
}

/**
 * @param {object} summary
 * @param {number} rowCount
 */
function showSummary(summary, rowCount) {
    const totals = summary.totals;
    for (const key of ["kind", "base", "diff"]) {
        byId(key).textContent = summary[key];
    }
    byId("headline").append(...headline(summary));
    byId("verdict").textContent = totals.improved + totals.regressed + totals.sameSize === 0 ?
        summary.verdict :
        `${formatNumber(totals.baseBytes)} \u2192 ${formatNumber(totals.diffBytes)} bytes, in the ` +
        `${formatNumber(totals.compared)} of ${formatNumber(totals.contexts)} ` +
        `${summary.kind === "diff" ? "contexts" : "methods"} compared`;
    // Rounded down, so that only full coverage reads as 100%.
    const coverage = Math.floor(1000 * totals.compared / Math.max(1, totals.contexts)) / 10;
    const tile = (tone, figure, label) => element("div", "", element("b", tone, figure), label);
    byId("tiles").append(
        tile("better", formatNumber(totals.improved), "improved"),
        tile("worse", formatNumber(totals.regressed), "regressed"),
        tile("same", formatNumber(totals.sameSize), "at equal size"),
        tile("", `${coverage}%`, "compared"));
    const facts = summary.facts.filter(fact => !fact.startsWith("Changed:"));
    if (rowCount < totals.methods) {
        facts.push(`The table and the plot hold the ${formatNumber(rowCount)} largest changes.`);
    }
    byId("facts").append(...facts.map(fact => element("li", "", fact.replace("->", "\u2192"))),
        ...summary.notes.map(note => element("li", "", note)));
    if (summary.remedy) {
        const command = element("code", "", summary.remedy);
        byId("facts").append(element("li", "", "To record the missing answers:", command));
    }
    byId("tables").append(...summary.tables.map(tableCard));
}

const summaryData = JSON.parse(byId("summary-data").textContent);
const methodData = JSON.parse(byId("method-data").textContent);
showSummary(summaryData, methodData.length);
showMethods(methodData, summaryData.totals.methods);
