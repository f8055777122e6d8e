/* exported showMethods */
/* global byId, element, formatChange, formatNumber, makePlot, showMethod, toneOf */

/**
 * @typedef {{about: string, metrics: Array, inlining: ?string, lines: string, alike: ?string}} Detail
 * @typedef {object} Method
 * @property {string} name
 * @property {string} tier
 * @property {string} place
 * @property {string} what the parts that differ, or "added" or "removed"
 * @property {boolean} paired
 * @property {number} base
 * @property {number} diff
 * @property {number} change
 * @property {number} size where it stands on the plot
 * @property {number} percent
 * @property {string} haystack what a search looks in
 * @property {Detail|undefined} detail
 */

const rowHeight = 28; // as in page.css
const rowsInView = 14;

const columns = [
    {title: "Change", key: "change", numeric: true},
    {title: "%", key: "percent", numeric: true},
    {title: "Base", key: "base", numeric: true},
    {title: "Diff", key: "diff", numeric: true},
    {title: "Method", key: "name"},
    {title: "Tier", key: "tier"},
    {title: "Differs in", key: "what"},
    {title: "Where", key: "place"},
];

const filters = [
    {title: "All", keeps: () => true},
    {title: "Regressed", keeps: method => method.paired && method.change > 0},
    {title: "Improved", keeps: method => method.paired && method.change < 0},
    {title: "Equal size", keeps: method => method.paired && method.change === 0},
    {title: "Added", keeps: method => method.what === "added"},
    {title: "Removed", keeps: method => method.what === "removed"},
    {title: "With listing", keeps: method => Boolean(method.detail)},
];

/**
 * @param {Array} row as write_html.c writes it
 * @returns {Method}
 */
function methodOf(row) {
    const [name, tier, assembly, source, what, base, diff, detail] = row;
    const paired = what !== "added" && what !== "removed";
    const place = [source, assembly].filter(Boolean).join(" \u00b7 ");
    return {
        name, tier, place, what, paired, base, diff, detail,
        change: diff - base,
        size: base || diff,
        percent: paired && base ? 100 * (diff - base) / base : 0,
        haystack: [name, tier, place, what].join(" ").toLowerCase(),
        x: 0,
        y: 0,
    };
}

/**
 * Where room is short, the signature gives way first, then the namespace, then the class.
 * @param {string} name
 * @returns {HTMLElement}
 */
function nameCell(name) {
    const [, space = "", owner = "", colon = "", member, signature] =
        /^(?:([^:([]*(?=\.))?([^:(]*)(:))?([^([]*)([^]*)$/.exec(name);
    const cell = element("span", "name", element("span", "space", space), element("span", "owner", owner),
        colon, element("span", "member", member), element("span", "signature", signature));
    cell.title = name;
    return cell;
}

/**
 * @param {Method} method
 * @returns {HTMLElement}
 */
function methodRow(method) {
    const tone = `number ${toneOf(method.change)}`;
    const percent = `${method.change > 0 ? "+" : ""}${method.percent.toFixed(2)}%`;
    const note = text => Object.assign(element("span", "dim", text), {title: text});
    const row = element("div", "row",
        element("span", tone, formatChange(method.change)),
        element("span", tone, method.percent ? percent : ""),
        element("span", "number", method.what === "added" ? "" : formatNumber(method.base)),
        element("span", "number", method.what === "removed" ? "" : formatNumber(method.diff)),
        nameCell(method.name), note(method.tier), note(method.what), note(method.place));
    row.setAttribute("role", "row");
    for (const cell of row.children) {
        cell.setAttribute("role", "gridcell");
    }
    return row;
}

/** The table of methods. Only the rows in view exist, so its cost does not grow with the report. */
class MethodList {
    /**
     * @param {Method[]} all the largest change first
     * @param {number} total how many the report has, on this page or not
     */
    constructor(all, total) {
        this.sorted = this.shown = all;
        this.total = total;
        this.filter = filters[0];
        this.plot = makePlot(all, method => this.reveal(method));
        byId("columns").append(...columns.map(column => this.columnButton(column)));
        const useful = filters.filter(filter => all.some(filter.keeps) && !all.every(filter.keeps));
        byId("filters").append(...[filters[0], ...useful].map(filter => this.filterButton(filter)));
        byId("search").addEventListener("input", () => this.refresh());
        byId("list").addEventListener("scroll", () => this.draw());
        byId("list").addEventListener("keydown", event => this.step(event));
    }

    /**
     * @param {{title: string, key: string, numeric: (boolean|undefined)}} column
     * @returns {HTMLElement}
     */
    columnButton(column) {
        const button = element("button", column.numeric ? "number" : "", column.title);
        button.setAttribute("role", "columnheader");
        button.addEventListener("click", () => {
            const before = button.getAttribute("aria-sort");
            const ascending = before ? before === "descending" : !column.numeric;
            for (const other of byId("columns").children) {
                other.removeAttribute("aria-sort");
            }
            button.setAttribute("aria-sort", ascending ? "ascending" : "descending");
            const [key, sign] = [column.key, ascending ? 1 : -1];
            this.sorted = [...this.sorted].sort((a, b) => sign * ((a[key] > b[key]) - (a[key] < b[key])));
            this.refresh();
        });
        return button;
    }

    /**
     * @param {{title: string, keeps: function(Method): boolean}} filter
     * @returns {HTMLElement}
     */
    filterButton(filter) {
        const button = element("button", "", filter.title);
        button.setAttribute("aria-pressed", filter === this.filter);
        button.addEventListener("click", () => {
            this.filter = filter;
            for (const other of byId("filters").children) {
                other.setAttribute("aria-pressed", other === button);
            }
            this.refresh();
        });
        return button;
    }

    /** Applies the search and the filter. */
    refresh() {
        const words = byId("search").value.toLowerCase().split(/\s+/);
        this.shown = this.sorted.filter(
            method => this.filter.keeps(method) && words.every(word => method.haystack.includes(word)));
        byId("count").textContent = `${formatNumber(this.shown.length)} of ${formatNumber(this.total)}`;
        byId("rows").style.height = `${this.shown.length * rowHeight}px`;
        byId("list").scrollTop = 0;
        this.draw();
        this.plot(this.shown);
    }

    /** Makes the rows that are in view. */
    draw() {
        const first = Math.max(0, Math.floor(byId("list").scrollTop / rowHeight) - rowsInView);
        const rows = this.shown.slice(first, first + 3 * rowsInView).map((method, index) => {
            const row = methodRow(method);
            row.style.top = `${(first + index) * rowHeight}px`;
            row.setAttribute("aria-selected", method === this.chosen);
            row.addEventListener("click", () => this.reveal(method));
            return row;
        });
        byId("rows").replaceChildren(...rows);
    }

    /**
     * @param {Method} method
     */
    choose(method) {
        const list = byId("list");
        const top = this.shown.indexOf(method) * rowHeight;
        list.scrollTop = Math.min(top, Math.max(list.scrollTop, top + 2 * rowHeight - list.clientHeight));
        this.chosen = method;
        this.draw();
        showMethod(method);
    }

    /**
     * Chooses a method, and scrolls the page if too little of its listing would be in sight.
     * @param {Method} method
     */
    reveal(method) {
        this.choose(method);
        if (byId("viewer").getBoundingClientRect().top > innerHeight - 8 * rowHeight) {
            byId("methods").scrollIntoView({behavior: "smooth"});
        }
    }

    /**
     * @param {KeyboardEvent} event
     */
    step(event) {
        const next = this.shown[this.shown.indexOf(this.chosen) + {ArrowDown: 1, ArrowUp: -1}[event.key]];
        if (next) {
            event.preventDefault();
            this.choose(next);
        }
    }
}

/**
 * @param {Array[]} rows
 * @param {number} total
 */
function showMethods(rows, total) {
    const all = rows.map(methodOf);
    for (const id of ["plot-card", "methods", "viewer"]) {
        byId(id).hidden = all.length === 0;
    }
    if (all.length > 0) {
        const list = new MethodList(all, total);
        list.refresh();
        list.choose(all[0]);
    }
}
