/* exported element, byId, formatNumber, formatChange, toneOf */

/**
 * Strings among the children become text nodes, so users' text stays text.
 * @param {string} tag
 * @param {string} className
 * @param {...(Node|string)} children
 * @returns {HTMLElement}
 */
function element(tag, className, ...children) {
    const made = document.createElement(tag);
    if (className) {
        made.className = className;
    }
    made.append(...children);
    return made;
}

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
function byId(id) {
    return document.getElementById(id);
}

const numberFormat = new Intl.NumberFormat("en-US", {maximumFractionDigits: 2});

/**
 * @param {number} value
 * @returns {string}
 */
function formatNumber(value) {
    return numberFormat.format(value);
}

/**
 * @param {number} change
 * @returns {string}
 */
function formatChange(change) {
    return (change > 0 ? "+" : "") + formatNumber(change);
}

/**
 * @param {number} change
 * @returns {string} the class, and the CSS variable, of its colour
 */
function toneOf(change) {
    return change > 0 ? "worse" : change < 0 ? "better" : "same";
}
