// The list of benchmarks, and the history of one.
'use strict';

/**
 * The median of each stretch between a series' steps.
 * @param {Series} series
 * @return {{from: number, to: number, value: number}[]} `to` is inclusive.
 */
function levelsOf({median, steps}) {
  const starts = [0, ...steps.map((step) => step.run), median.length];
  return starts.slice(1).map((end, i) => {
    const sorted =
        numbersOf(median.slice(starts[i], end)).sort((a, b) => a - b);
    const middle = (sorted.length - 1) / 2;
    const value = (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
    return {from: starts[i], to: end - 1, value};
  });
}

/**
 * @param {Series} series
 * @param {Step} step
 * @return {string} The levels either side of the step.
 */
function describeStep(series, step) {
  const index = series.steps.indexOf(step);
  return levelsOf(series).slice(index, index + 2)
      .map((level) => formatFigure(level.value, series.unit)).join(' → ');
}

/**
 * A row that leads to a benchmark's history.
 * @param {Host} host
 * @param {Series} series
 * @param {string} detail
 * @param {Child} badge
 * @return {HTMLElement}
 */
function benchmarkRow(host, series, detail, badge) {
  return html('a', {class: 'row', href: routeToBenchmark(host, series.name)},
      html('span', {class: 'name'}, formatName(series.name)),
      html('span', {class: 'detail'}, detail),
      html('span', {class: 'verdict'}, badge),
      sparkline(series));
}

/**
 * @param {string[]} changes
 * @return {HTMLElement}
 */
function alsoChanged(changes) {
  if (changes.length === 0) {
    return aside('The machine, build and settings are recorded as unchanged.');
  }
  return html('ul', {class: 'changes'},
      changes.map((line) => html('li', {}, line.replace(' -> ', ' → '))));
}

/**
 * What changed between a series' last figure before a step and its first after.
 * @param {Host} host
 * @param {Series} series
 * @param {Step} step
 * @return {string[]}
 */
function changesAcross(host, series, step) {
  let from = step.run;
  while (series.median[from - 1] === null) --from;
  return host.runs.slice(from, step.run + 1).flatMap((run) => run.changes);
}

/**
 * @param {Scene} scene
 * @param {Series} series It has at least one figure.
 * @return {Child[]}
 */
function historyChart({host, width}, series) {
  const last = host.runs.length - 1;
  const {chart, x, y, top, bottom} = chartFrame({
    width: width - 34,
    height: width < 600 ? 240 : 320,
    title: `History of ${series.name}`,
    xRange: [0, last],
    xTicks: host.runs.map((_, value) => ({value, label: formatDate(host, value)})),
    yRange: calmRange([...series.low, ...series.high]),
    unit: series.unit,
  });
  const band = stretches(series.median).map((runs) =>
    `M${coordinates(runs, series.high, x, y)} ` +
    `${coordinates([...runs].reverse(), series.low, x, y)}z`);
  const cursor = svg('path', {class: 'cursor'});
  fill(chart, {}, [
    svg('path', {class: 'band', d: band.join('')}),
    levelsOf(series).map(({from, to, value}) => svg('path',
        {class: 'level', d: `M${x(from)} ${y(value)}H${x(to)}`})),
    series.steps.map((step) => stepMarker(step, x, top, bottom)),
    lineThrough(series.median, x, y),
    series.median.map((value, run) => value !== null && last < width / 10 &&
        svg('circle', {class: 'dot', cx: x(run), cy: y(value), r: 2.5})),
    host.runs.map(({changes}, run) => changes.length > 0 &&
        svg('path', {class: 'changed', d: `M${x(run)} ${top - 3}l-4 -7h8z`})),
    Object.keys(series.failures).map((run) => svg('path', {class: 'failure',
      d: `M${x(Number(run)) - 4} ${bottom - 12}l8 8m0 -8l-8 8`})),
    cursor,
  ]);

  const readout = html('p', {class: 'readout', 'aria-live': 'polite'});
  let shown = last;
  const show = (/** @type {number} */ run) => {
    shown = Math.max(0, Math.min(last, run));
    cursor.setAttribute('d', `M${x(shown)} ${top}V${bottom}`);
    const {file, changes} = host.runs[shown];
    readout.replaceChildren(
        html('b', {}, formatDate(host, shown)),
        ` ${describePoint(series, shown)} `,
        html('span', {class: 'muted'}, [file, ...changes].join('; ')));
  };
  const follow = (/** @type {PointerEvent} */ event) => {
    const offset = event.clientX - chart.getBoundingClientRect().left;
    show(Math.round(linearScale(x(0), x(last), 0, last)(offset)));
  };
  chart.setAttribute('tabindex', '0');
  chart.addEventListener('pointermove', follow);
  chart.addEventListener('pointerdown', follow);
  chart.addEventListener('keydown', ({key}) => {
    if (key === 'ArrowLeft') show(shown - 1);
    if (key === 'ArrowRight') show(shown + 1);
  });
  show(last);
  return [chart, readout, aside(
      'The line is each run\'s median, and the band spans its repetitions. ' +
      'Dashes: the level between steps. ▼ the machine, build or settings ' +
      'changed. × failed.')];
}

/**
 * @param {Scene} scene
 * @param {Series} series
 * @return {Child[]}
 */
function benchmarkView(scene, series) {
  const {data, host} = scene;
  const figures = numbersOf(series.median).length;
  const steps = [...series.steps].reverse().map((step) => {
    const others = host.series.filter((other) => other !== series &&
        other.steps.some(({run}) => run === step.run));
    return html('div', {class: 'night'},
        html('h3', {}, `${formatDate(host, step.run)} `,
            changeBadge(step.change), ` ${describeStep(series, step)}`),
        alsoChanged(changesAcross(host, series, step)),
        others.length > 0 && html('details', {},
            html('summary', {},
                `${countOf(others.length, 'other benchmark')} stepped too`),
            stepList(host, others, step.run)));
  });
  const runs = host.runs.map((_, run) => run).reverse();
  return [
    html('section', {class: 'card'},
        html('h2', {class: 'name'}, formatName(series.name)),
        series.label && html('p', {}, html('code', {}, series.label)),
        series.ceiling !== null &&
            aside(`Ceiling: ${formatFigure(series.ceiling, series.unit)}`),
        figures > 0 ? historyChart(scene, series) : aside('It has no figure.')),
    card('Steps', steps.length > 0 ? steps : noSteps(data, figures)),
    card('Runs', paged(runs, 7, (run) => html('div', {class: 'entry'},
        html('b', {}, formatDate(host, run)),
        html('span', {}, describePoint(series, run)),
        html('span', {class: 'muted'}, host.runs[run].file)))),
  ];
}

/**
 * @param {Data} data
 * @param {number} runs
 * @return {HTMLElement}
 */
function noSteps(data, runs) {
  return aside(runs < data.minRuns ?
      `Finding steps takes ${data.minRuns} runs; so far there are ${runs}.` :
      `No lasting step of ${formatPercent(data.minStep)} or more.`);
}

/**
 * The steps of one run, worst first.
 * @param {Host} host
 * @param {Series[]} all
 * @param {number} run
 * @return {HTMLElement}
 */
function stepList(host, all, run) {
  const steps = all.flatMap((series) => series.steps
      .filter((step) => step.run === run).map((step) => ({series, step})));
  steps.sort((a, b) => b.step.change - a.step.change);
  return paged(steps, 6, ({series, step}) => benchmarkRow(
      host, series, describeStep(series, step), changeBadge(step.change)));
}

/**
 * @param {Scene} scene
 * @return {Child[]}
 */
function historyView(scene) {
  const {host} = scene;
  const name = routeValue('name');
  const chosen = host.series.find((series) => series.name === name);
  if (chosen) return benchmarkView(scene, chosen);
  const last = host.runs.length - 1;
  return [
    name !== null && notice(`This host has no benchmark named ${name}.`),
    card(countOf(scene.series.length, 'benchmark'),
        paged(scene.series, 50, (series) => benchmarkRow(
            host, series, describePoint(series, last),
            series.steps.length > 0 && html('span', {class: 'badge'},
                countOf(series.steps.length, 'step'))))),
  ];
}
