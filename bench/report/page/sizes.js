// Curves of bandwidth against size.
'use strict';

/** As many as style.css has colours for. */
const CURVE_COLOURS = 8;

/** @typedef {{series: Series, size: number, value: number}} SizePoint */

/**
 * @param {Scene} scene
 * @param {string} title
 * @param {SizePoint[][]} curves Each in order of size.
 * @return {HTMLElement}
 */
function sizeChart({host, run, width}, title, curves) {
  const points = curves.flat();
  const first = points[0].series;
  const sizes = [...new Set(points.map(({size}) => size))].sort((a, b) => a - b);
  const {chart, x, y} = chartFrame({
    width: (width < 900 ? width : (width - 16) / 2) - 35,
    height: 240,
    title: `${title} against size`,
    xRange: [Math.log2(sizes[0]), Math.log2(sizes[sizes.length - 1])],
    xTicks: sizes.map(
        (size) => ({value: Math.log2(size), label: formatSizeOf(first, size)})),
    yRange: [0, Math.max(...points.map(({value}) => value))],
    unit: first.unit,
  });
  const legend = html('div', {class: 'legend'});
  curves.forEach((curve, index) => {
    const colour = curves.length > CURVE_COLOURS ? 0 : index;
    const style = `--line:var(--curve${colour})`;
    const across = (/** @type {number} */ i) => x(Math.log2(curve[i].size));
    chart.append(svg('g', {style},
        lineThrough(curve.map(({value}) => value), across, y),
        curve.map(({series, value}, i) => svg('a',
            {href: routeToBenchmark(host, series.name)},
            svg('title', {}, `${series.name}\n${describePoint(series, run)}`),
            svg('circle', {
              class: marksAt(series, run).length > 0 ? 'dot marked' : 'dot',
              cx: across(i), cy: y(value), r: 3.5})))));
    legend.append(html('span', {style}, curve[0].series.places.map(
        ({role, device, memory}) => `${role} ${device}${memory}`).join(', ') ||
        curve[0].series.curve));
  });
  return card(title, chart, curves.length <= CURVE_COLOURS ? legend :
      aside(`${curves.length} pairs. Search for a device to tell them apart.`));
}

/**
 * Curves share a chart if their scales are alike: a copy within one device is
 * many times faster than one between two.
 * @param {Series} series
 * @return {string}
 */
function sizeChartTitle({operation, places, unit}) {
  const kinds = [...new Set(places.map(({device}) => device))]
      .map((device) => device.replace(/^r\d+-|\d+$/g, '').toUpperCase()
          .replace(/^(.*)S$/, 'all $1s')).sort();
  const where = kinds.length === 0 ? '' :
      kinds.length > 1 ? `, between ${kinds.join(' and ')}` :
      `, ${kinds[0].startsWith('all') ? 'among' : 'within a'} ${kinds[0]}`;
  return operation + where + (unit === 'ns' ? ' (time)' : '');
}

/**
 * @param {Scene} scene
 * @return {Child[]}
 */
function sizesView(scene) {
  const points = scene.series.flatMap((series) => {
    const [size, value] = [series.size, series.median[scene.run]];
    return size && value !== null ? [{series, size, value}] : [];
  }).sort((a, b) => a.size - b.size);
  const curves =
      [...groupBy(points, ({series}) => series.unit + series.curve).values()]
          .filter((curve) => curve.length > 1);
  const charts = [...groupBy(curves, ([{series}]) => sizeChartTitle(series))]
      .sort((a, b) => naturalOrder(a[0], b[0]));
  return [
    html('div', {class: 'toolbar'}, runPicker(scene), aside(
        'A hollow point is a marked figure, such as one that fits in a cache.')),
    charts.length === 0 ?
        notice('No benchmark here was run at two sizes. ' +
            'Try xbench_suite --size=4K,64K,1M,16M,256M.') :
        paged(charts, 12, ([title, group]) => sizeChart(scene, title, group),
            'cards halves'),
  ];
}
