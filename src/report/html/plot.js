/* exported makePlot */
/* global byId, element, formatChange, formatNumber, toneOf */

const plotMargin = {left: 52, right: 12, top: 8, bottom: 22};

/**
 * A logarithm that passes through zero, so that changes of one byte and of thousands both show.
 * @param {number} value
 * @returns {number}
 */
function signedLog(value) {
    return Math.sign(value) * Math.log10(1 + Math.abs(value));
}

/**
 * Fits the axes to all the methods, so that a search moves no dot.
 * @param {Method[]} methods
 * @param {number} width
 * @param {number} height
 * @returns {{x: function(number): number, y: function(number): number}}
 */
function plotScales(methods, width, height) {
    let [left, right, low, high] = [Infinity, 0, -0.5, 0.5];
    for (const method of methods) {
        left = Math.min(left, signedLog(method.size));
        right = Math.max(right, signedLog(method.size));
        low = Math.min(low, signedLog(method.change));
        high = Math.max(high, signedLog(method.change));
    }
    [left, right, low, high] = [left - 0.2, right + 0.2, low - 0.2, high + 0.2];
    const across = width - plotMargin.left - plotMargin.right;
    const down = height - plotMargin.top - plotMargin.bottom;
    return {
        x: size => plotMargin.left + across * (signedLog(size) - left) / (right - left),
        y: change => plotMargin.top + down * (high - signedLog(change)) / (high - low),
    };
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {{x: function(number): number, y: function(number): number}} scales
 * @param {function(string): string} colour
 */
function drawAxes(pen, scales, colour) {
    const right = pen.canvas.clientWidth - plotMargin.right;
    const bottom = pen.canvas.clientHeight - plotMargin.bottom;
    const powers = Array.from({length: 8}, (_, exponent) => 10 ** (exponent + 1));
    pen.font = "11px system-ui, sans-serif";
    pen.textBaseline = "middle";
    pen.textAlign = "right";
    for (const change of [0, ...powers, ...powers.map(power => -power)]) {
        const y = Math.round(scales.y(change));
        if (y >= plotMargin.top && y <= bottom) {
            pen.fillStyle = colour(change === 0 ? "dim" : "line");
            pen.fillRect(plotMargin.left, y, right - plotMargin.left, 1);
            pen.fillStyle = colour("dim");
            pen.fillText(formatChange(change), plotMargin.left - 6, y);
        }
    }
    pen.textAlign = "center";
    const roomy = scales.x(1000) - scales.x(100) > 130;
    for (const size of powers.flatMap(power => roomy ? [power, 3 * power] : [power])) {
        const x = Math.round(scales.x(size));
        if (x >= plotMargin.left && x <= right - 16) {
            pen.fillStyle = colour("line");
            pen.fillRect(x, plotMargin.top, 1, bottom - plotMargin.top);
            pen.fillStyle = colour("dim");
            pen.fillText(`${formatNumber(size)} B`, x, bottom + 13);
        }
    }
}

/**
 * Dots that would cover each other are drawn once, which bounds the work by the plot's area.
 * @param {CanvasRenderingContext2D} pen
 * @param {Method[]} methods
 * @param {function(string): string} colour
 */
function drawDots(pen, methods, colour) {
    const crowded = methods.length > 1500;
    const tones = {worse: colour("worse"), better: colour("better"), same: colour("same")};
    const taken = new Set();
    pen.globalAlpha = crowded ? 0.4 : 0.65;
    for (const method of methods) {
        const cell = (method.x >> 1) * 4096 + (method.y >> 1);
        if (!taken.has(cell)) {
            taken.add(cell);
            pen.fillStyle = pen.strokeStyle = tones[toneOf(method.change)];
            pen.beginPath();
            pen.arc(method.x, method.y, crowded ? 2 : 3.5, 0, 2 * Math.PI);
            pen[method.paired ? "fill" : "stroke"]();
        }
    }
    pen.globalAlpha = 1;
}

/**
 * @param {Method[]} methods
 * @param {MouseEvent} event
 * @returns {Method|undefined}
 */
function dotNear(methods, event) {
    const {offsetX, offsetY} = event;
    let nearest;
    let least = 100;
    for (const method of methods) {
        const distance = (method.x - offsetX) ** 2 + (method.y - offsetY) ** 2;
        if (distance < least) {
            [nearest, least] = [method, distance];
        }
    }
    return nearest;
}

/**
 * @param {Method|undefined} method
 * @param {HTMLCanvasElement} canvas
 */
function showTip(method, canvas) {
    const tip = byId("tip");
    tip.hidden = !method;
    canvas.style.cursor = method ? "pointer" : "";
    if (method) {
        const sizes = `${formatChange(method.change)} bytes, from ${formatNumber(method.base)}`;
        tip.replaceChildren(element("b", toneOf(method.change), sizes), element("div", "", method.name));
        const onLeft = method.x > canvas.clientWidth / 2;
        tip.style.left = `${onLeft ? method.x - tip.offsetWidth - 10 : method.x + 10}px`;
        tip.style.top = `${method.y + 10}px`;
    }
}

/**
 * @param {Method[]} all
 * @param {function(Method): void} choose called when a dot is clicked
 * @returns {function(Method[]): void} draws those methods
 */
function makePlot(all, choose) {
    const canvas = byId("plot");
    let shown = all;
    byId("legend").hidden = all.every(method => method.paired);
    const draw = () => {
        const style = getComputedStyle(canvas);
        const colour = name => style.getPropertyValue(`--${name}`);
        canvas.width = canvas.clientWidth * devicePixelRatio;
        canvas.height = canvas.clientHeight * devicePixelRatio;
        const pen = canvas.getContext("2d");
        pen.scale(devicePixelRatio, devicePixelRatio);
        const scales = plotScales(all, canvas.clientWidth, canvas.clientHeight);
        for (const method of shown) {
            method.x = scales.x(method.size);
            method.y = scales.y(method.change);
        }
        drawAxes(pen, scales, colour);
        drawDots(pen, shown, colour);
    };
    new ResizeObserver(draw).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
    canvas.addEventListener("mousemove", event => showTip(dotNear(shown, event), canvas));
    canvas.addEventListener("mouseleave", () => showTip(undefined, canvas));
    canvas.addEventListener("click", event => {
        const method = dotNear(shown, event);
        if (method) {
            choose(method);
        }
    });
    return methods => {
        shown = methods;
        draw();
    };
}
