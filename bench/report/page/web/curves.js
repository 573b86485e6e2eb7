// Rate against piece size, latency against load, and what a copy costs a kernel.
'use strict';

/**
 * The pointer and the arrow keys read a column, and the legend gives each
 * curve's figure there, as a link.
 * @param {Scene} scene
 * @param {CurveChart} spec
 * @param {number} number Of the chart.
 * @return {HTMLElement}
 */
function curveChart({host, run, width}, {title, against, unit, columns, knee}, number) {
  const ofPieces = against === 'piece';
  const along = columns.map(({x}) => ofPieces ? Math.log2(x) : x);
  const last = Math.max(...along);
  const loadTicks = roundTicks(0, last || 1);
  const names = [...new Set(columns.flatMap(({points}) => Object.keys(points)))];
  const highest = Math.max(...columns.flatMap(
      ({points}) => Object.values(points).map(({value}) => value))) || 1;
  const {chart, x: scale, y, top, bottom} = chartFrame({
    width: (width < 900 ? width : (width - 16) / 2) - 35,
    height: 240,
    title: `${title}. The arrow keys read its points.`,
    xRange: ofPieces ? [along[0], last] : [0, loadTicks[loadTicks.length - 1]],
    xTicks: ofPieces ?
        columns.map(({x}, index) => ({value: along[index], label: formatSize(x)})) :
        loadTicks.map((value) => ({value, label: `${Number(value.toPrecision(6))} GB/s`})),
    yRange: [0, highest],
    unit: displayUnit(highest, unit),
  });
  const x = (/** @type {number} */ index) => scale(along[index]);
  const styles = names.map((_, index) => curveStyle(index, names.length));
  const cursor = svg('path', {class: 'cursor'});
  fill(chart, {}, [cursor,
    knee !== null && svg('text',
        {x: x(knee), y: top - 4, 'text-anchor': 'middle'}, 'knee'),
    knee !== null && svg('path', {class: 'step knee', d: `M${x(knee)} ${top}V${bottom}`}),
    names.map((name, index) => svg('g', {style: styles[index]},
        lineThrough(columns.map(({points}) => points[name]?.value ?? null), x, y),
        columns.map(({points}, column) => name in points && svg('circle', {
          class: points[name].marked ? 'dot marked' : 'dot',
          cx: x(column), cy: y(points[name].value), r: 3.5}))))]);

  const readout = html('p', {class: 'readout', 'aria-live': 'polite'});
  const entries = names.map((name, index) => html('a', {style: styles[index]},
      swatch(), html('span', {}, name), html('b', {})));
  let chosen = 0;
  const choose = (/** @type {number} */ index) => {
    chosen = Math.max(0, Math.min(columns.length - 1, index));
    const column = columns[chosen];
    cursor.setAttribute('d', `M${x(chosen)} ${top}V${bottom}`);
    readout.replaceChildren(html('b', {}, ofPieces ? `Pieces of ${formatSize(column.x)}` :
        column.x === 0 ? 'Idle' : `A load of ${formatFigure(column.x, 'GB/s')}`),
    ` ${column.note}`);
    names.forEach((name, curve) => {
      const point = column.points[name];
      const entry = entries[curve];
      entry.lastElementChild?.replaceChildren(
          point ? formatFigure(point.value, unit) : 'no figure');
      if (point) entry.setAttribute('href', routeToBenchmark(host, point.name, run));
      else entry.removeAttribute('href');
    });
  };
  makeReadable(chart, `curves-${number}`,
      (across) => choose(nearest(columns, (_, index) => x(index) - across)),
      (right) => choose(chosen + right));
  choose(knee ?? 0);
  return card(title, chart, readout, html('div', {class: 'legend'}, entries));
}

/**
 * @param {Scene} scene
 * @param {NeighbourCost[]} costs
 * @return {HTMLElement}
 */
function costTable({host, run}, costs) {
  const rows = html('tbody', {});
  const table = html('table', {class: 'verdicts costs'}, html('thead', {}, html('tr', {},
      ['Kernel', 'Copy', 'Its rate', 'Slowdown'].map(
          (title) => html('th', {scope: 'col'}, title)))), rows);
  return paged('costs', costs, 24, ({name, kernel, copy, rate, slowdown}) => html('tr', {},
      html('th', {scope: 'row'}, kernel),
      html('td', {}, html('a', {href: routeToBenchmark(host, name, run)}, copy)),
      html('td', {}, formatFigure(rate, 'GB/s')),
      html('td', {}, slowdown === null ? 'not run alone' : `${(Math.round(1000 * slowdown) / 10).toFixed(1)}%`)),
  rows, html('div', {class: 'scroll'}, table));
}

/**
 * @param {Scene} scene
 * @return {Child[]}
 */
function curvesView(scene) {
  const {host, run, series} = scene;
  const {curves} = host.runs[run];
  if (curves === null) {
    const latest = host.runs.filter((each) => each.curves !== null).pop();
    return [notice('This run has no scattered pieces and no loads. ',
        html('a', {href: routeTo({run: latest?.file ?? null})}, 'Go to the latest that has'))];
  }
  const found = new Set(series.map(({name}) => name));
  const charts = curves.charts.filter(({columns}) => columns.some(
      ({points}) => Object.values(points).some(({name}) => found.has(name))));
  const costs = curves.costs.filter(({name}) => found.has(name));
  return [
    charts.length > 0 && aside('Point anywhere on a chart to read its figures. ' +
        'Beyond the knee, latency grows faster than the load. A hollow point is a marked figure.'),
    charts.length > 0 && paged('charts', charts, 12,
        (chart, index) => curveChart(scene, chart, index), html('div', {class: 'cards halves'})),
    costs.length > 0 && card('What a copy costs the kernel beside it', costTable(scene, costs)),
  ];
}
