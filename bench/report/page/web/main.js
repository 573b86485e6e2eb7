// Draws the view that the address asks for.
'use strict';

/**
 * @typedef {object} View
 * @property {string} id
 * @property {string} title
 * @property {(scene: Scene) => Child[]} draw
 * @property {(host: Host) => boolean} fits Whether it has anything to draw.
 */

/** @type {View[]} Those of one host. */
const VIEWS = [
  {id: 'overview', title: 'Overview', draw: overviewView, fits: () => true},
  {id: 'history', title: 'History', draw: historyView, fits: hasRuns},
  {id: 'pairs', title: 'Pairs', draw: pairsView, fits: hasRuns},
  {id: 'sizes', title: 'Sizes', draw: sizesView, fits: hasRuns},
  {id: 'curves', title: 'Pieces and loads', draw: curvesView,
    fits: (host) => host.runs.some(({curves}) => curves !== null)},
  {id: 'burnin', title: 'Burn-in', draw: burnInView,
    fits: (host) => host.burnIns.length > 0},
];

/** @type {Data} */
const DATA = JSON.parse(byId('data').textContent ?? '');
const SEARCH = /** @type {HTMLInputElement} */ (byId('search'));
const MAIN = byId('main');

/**
 * @param {Host} host
 * @return {boolean}
 */
function hasRuns(host) {
  return host.runs.length > 0;
}

/**
 * @param {string} href
 * @param {boolean} current
 * @param {...Child} children
 * @return {HTMLElement}
 */
function tab(href, current, ...children) {
  return html('a', current ? {href, 'aria-current': 'page'} : {href}, children);
}

/**
 * @param {?HostSummary} shown Null for the fleet.
 */
function drawHeader(shown) {
  const query = routeValue('q') ?? '';
  if (SEARCH.value !== query) SEARCH.value = query;
  fill(SEARCH, shown ?
    {placeholder: 'Search, such as: dma gpu5 1 GiB', 'aria-label': 'Search benchmarks and hosts'} :
    {placeholder: 'Search hosts, drivers or trouble', 'aria-label': 'Search hosts'}, []);
  const count = DATA.hosts.filter(({headlines}) => headlines.length > 0).length;
  const hosts = [...DATA.hosts].sort((a, b) => naturalOrder(a.name, b.name));
  const options = hosts.map(({name, headlines}, index) => ({value: String(index),
    text: formatHost(name) + (headlines.length > 0 ? ` (${headlines[0].kind})` : '')}));
  byId('hosts').replaceChildren(
      tab('#view=fleet', !shown, 'Fleet', count > 0 && badge(String(count), 'bad')),
      picker('Host', shown ? options : [{value: '-1', text: 'All'}, ...options],
          String(shown ? hosts.indexOf(shown) : -1), (index) => shown ?
            routeTo({host: hosts[Number(index)].name, run: null, burnin: null}) :
            routeToHost(hosts[Number(index)].name)));
  byId('bar').replaceChildren();
}

/**
 * @param {Host} host
 * @return {Child[]}
 */
function drawHost(host) {
  const views = VIEWS.filter(({fits}) => fits(host));
  const view = views.find(({id}) => id === routeValue('view')) ??
      views[hasRuns(host) || host.troubles.length > 0 ? 0 : views.length - 1];
  const [file, query] = [routeValue('run'), routeValue('q') ?? ''];
  const last = host.runs.length - 1;
  const named = host.runs.findIndex((candidate) => candidate.file === file);
  const run = named < 0 ? last : named;
  // So that a copy of the address shows the same tomorrow.
  amendRoute({view: view.id, host: routeValue('host') ?? host.name,
    run: file ?? host.runs[run]?.file ?? null});
  const series = searchBenchmarks(host, query);
  const scene = {data: DATA, host, series, run, width: MAIN.clientWidth};
  const others = query.trim() === '' ? [] : DATA.hosts
      .filter(({name}) => name !== host.name && holdsWords(name, query))
      .map(({name}) => name).sort(naturalOrder);

  document.title = `${view.title} · ${formatHost(host.name)} · xbench`;
  fill(byId('bar'), {}, [
    html('nav', {id: 'views', 'aria-label': 'Views'}, views.map(({id, title}) =>
      tab(routeTo({view: id, host: host.name, name: null}), id === view.id, title))),
    hasRuns(host) && view.id !== 'burnin' && runPicker(scene)]);
  return [
    file !== null && named < 0 &&
        notice(`This host has no run ${file}; this is its latest.`),
    run < last && view.id !== 'burnin' &&
        notice(`This is the run of ${formatDate(host, run)}. `,
            html('a', {href: routeTo({run: host.runs[last].file})},
                `Go to the latest, ${formatDate(host, last)}`)),
    others.length > 0 && html('p', {class: 'found'}, 'Hosts that match: ',
        others.slice(0, 12).flatMap((name) =>
          [html('a', {href: routeToHost(name)}, name), ' ']),
        others.length > 12 && html('a',
            {href: `#${new URLSearchParams({view: 'fleet', q: query})}`},
            `and ${others.length - 12} more`)),
    series.length === 0 && query !== '' && view.id !== 'burnin' &&
        notice(`No benchmark matches ${query}.`),
    ...view.draw(scene),
  ];
}

/** @return {?HostSummary} The host that the address asks for; null for all. */
function chosenHost() {
  const [view, name] = [routeValue('view'), routeValue('host')];
  if (view === 'fleet') return null;
  const named = DATA.hosts.find((host) => host.name === name);
  if (named) return named;
  return view === null && DATA.hosts.length > 1 ? null : DATA.hosts[0];
}

function render() {
  const summary = chosenHost();
  const host = summary && hostAtHand(summary);
  const name = routeValue('host');
  drawHeader(summary);
  /** @type {Child[]} */
  let content;
  if (!summary) {
    document.title = 'Fleet · xbench';
    content = fleetView(DATA, routeValue('q') ?? '');
  } else if (host) {
    content = drawHost(host);
  } else {
    const status = notice(`Loading ${formatHost(summary.name)}…`);
    MAIN.replaceChildren(status);
    loadSideFile(summary).then((loaded) => {
      if (!status.isConnected) return;  // The reader has moved on.
      if (loaded) return render();
      status.textContent = `The data of ${formatHost(summary.name)} cannot be ` +
          `loaded from ${decodeURIComponent(summary.source.split('?')[0])}. ` +
          'Copy that folder along with the page, or build the page again.';
    });
    return;
  }
  MAIN.replaceChildren();
  fill(MAIN, {}, [
    name !== null && !DATA.hosts.some((each) => each.name === name) &&
        notice(`There is no host ${name}; this is ` +
            `${summary ? formatHost(summary.name) : 'the whole fleet'}.`),
    content,
  ]);
  restorePlace(MAIN);
}

// The browser would scroll before the view is drawn.
history.scrollRestoration = 'manual';
SEARCH.addEventListener('input', () => {
  rememberPlace();
  amendRoute({q: SEARCH.value || null, name: null});
  visit.opened.clear();
  render();
});
addEventListener('hashchange', () => {
  rememberPlace();
  beginVisit();
  render();
});
// Charts are drawn at their true size, so that their text stays legible.
let drawnWidth = MAIN.clientWidth;
addEventListener('resize', () => {
  if (MAIN.clientWidth === drawnWidth) return;
  drawnWidth = MAIN.clientWidth;
  rememberPlace();
  render();
});
beginVisit();
render();
