// Scales, axes and lines in SVG.
'use strict';

/** @typedef {(value: number) => number} Scale */
/** @typedef {{value: number, label: string}} Tick */

/**
 * @param {number} from
 * @param {number} to
 * @param {number} start Pixel.
 * @param {number} end Pixel.
 * @return {Scale}
 */
function linearScale(from, to, start, end) {
  return (value) => start +
      (end - start) * (to === from ? 0.5 : (value - from) / (to - from));
}

/**
 * Round values that enclose a range.
 * @param {number} low
 * @param {number} high
 * @return {number[]}
 */
function roundTicks(low, high) {
  const rough = (high - low) / 5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((n) => n * power >= rough) ?? 10);
  const first = Math.floor(low / step);
  return Array.from({length: Math.ceil(high / step) - first + 1},
      (_, i) => (first + i) * step);
}

/**
 * The range of some values, at least a tenth of their size wide, so that noise
 * does not fill a chart and look like news.
 * @param {(?number)[]} values At least one is a number.
 * @return {[number, number]}
 */
function calmRange(values) {
  const numbers = numbersOf(values);
  const [low, high] = [Math.min(...numbers), Math.max(...numbers)];
  const padding = Math.max(0, high / 10 - (high - low)) / 2;
  return [Math.max(0, low - padding), high + padding];
}

/**
 * An empty chart with its grid and axes.
 * @param {object} spec
 * @param {number} spec.width
 * @param {number} spec.height
 * @param {string} spec.title For screen readers.
 * @param {[number, number]} spec.xRange
 * @param {Tick[]} spec.xTicks Candidates; those that would collide are dropped.
 * @param {[number, number]} spec.yRange
 * @param {Unit} spec.unit
 * @return {{chart: SVGElement, x: Scale, y: Scale, top: number, bottom: number}}
 */
function chartFrame({width, height, title, xRange, xTicks, yRange, unit}) {
  const [left, right, top, bottom] = [46, width - 10, 26, height - 26];
  const {factor, name} = displayUnit(yRange[1], unit);
  const ticks = roundTicks(...yRange);
  const x = linearScale(...xRange, left + 8, right - 8);
  const y = linearScale(ticks[0], ticks[ticks.length - 1], bottom, top);
  const chart = svg('svg',
      {class: 'chart', width, viewBox: `0 0 ${width} ${height}`, role: 'img',
        'aria-label': title},
      svg('text', {x: left - 6, y: 11, 'text-anchor': 'end'}, name));
  for (const tick of ticks) {
    chart.append(
        svg('path', {class: 'grid', d: `M${left} ${y(tick)}H${right}`}),
        svg('text', {x: left - 6, y: y(tick) + 4, 'text-anchor': 'end'},
            String(Number((tick / factor).toPrecision(6)))));
  }
  let free = 0;
  for (const {value, label} of xTicks) {
    const half = 3.6 * label.length;
    const centre = Math.max(half, Math.min(width - half, x(value)));
    if (centre - half < free) continue;
    free = centre + half + 20;
    chart.append(
        svg('path', {class: 'grid', d: `M${x(value)} ${bottom}v5`}),
        svg('text', {x: centre, y: height - 6, 'text-anchor': 'middle'}, label));
  }
  return {chart, x, y, top, bottom};
}

/**
 * The stretches of indices that have values. Lines break between them, so that
 * a night with no figure is not drawn as if it had one.
 * @param {(?number)[]} values
 * @return {number[][]}
 */
function stretches(values) {
  /** @type {number[][]} */
  const all = [];
  values.forEach((value, index) => {
    if (value === null) return;
    if (index === 0 || values[index - 1] === null) all.push([]);
    all[all.length - 1].push(index);
  });
  return all;
}

/**
 * @param {number[]} indices
 * @param {(?number)[]} values
 * @param {Scale} x
 * @param {Scale} y
 * @return {string} Coordinates for a path.
 */
function coordinates(indices, values, x, y) {
  return indices.map((i) => `${x(i).toFixed(1)} ${y(values[i] ?? 0).toFixed(1)}`)
      .join(' ');
}

/**
 * @param {(?number)[]} values
 * @param {Scale} x
 * @param {Scale} y
 * @return {SVGElement} A line on which a lone point shows as a dot.
 */
function lineThrough(values, x, y) {
  const parts = stretches(values).map(
      (indices) => `M${coordinates(indices, values, x, y)}h0`);
  return svg('path', {class: 'line', d: parts.join('')});
}

/**
 * @param {Series} series
 * @return {SVGElement}
 */
function sparkline({median, steps}) {
  const chart =
      svg('svg', {class: 'spark', viewBox: '0 0 140 28', 'aria-hidden': 'true'});
  if (median.every((value) => value === null)) return chart;
  const x = linearScale(0, median.length - 1, 2, 138);
  const y = linearScale(...calmRange(median), 26, 2);
  return fill(chart, {}, [
    steps.map((step) => stepMarker(step, x, 0, 28)), lineThrough(median, x, y)]);
}

/**
 * @param {Step} step
 * @param {Scale} x
 * @param {number} top
 * @param {number} bottom
 * @return {SVGElement}
 */
function stepMarker({run, change}, x, top, bottom) {
  return svg('path', {class: `step ${change > 0 ? 'bad' : 'good'}`,
    d: `M${x(run - 0.5)} ${top}V${bottom}`});
}
