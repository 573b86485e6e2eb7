// Draws the view that the address asks for.
'use strict';

/** @type {{id: string, title: string, draw: (scene: Scene) => Child[]}[]} */
const VIEWS = [
  {id: 'overview', title: 'Overview', draw: overviewView},
  {id: 'history', title: 'History', draw: historyView},
  {id: 'pairs', title: 'Pairs', draw: pairsView},
  {id: 'sizes', title: 'Sizes', draw: sizesView},
];

/**
 * @param {string} id
 * @return {HTMLElement}
 */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @type {Data} */
const DATA = JSON.parse(byId('data').textContent ?? '');
const SEARCH = /** @type {HTMLInputElement} */ (byId('search'));
const MAIN = byId('main');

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
 * @param {Host} host
 * @param {string} query Words that a name must all contain, in any case.
 * @return {Series[]}
 */
function search(host, query) {
  const words = query.toLowerCase().split(/\s+/);
  return host.series.filter(
      ({name}) => words.every((word) => name.toLowerCase().includes(word)));
}

function render() {
  const [hostName, file] = [routeValue('host'), routeValue('run')];
  const view = VIEWS.find(({id}) => id === routeValue('view')) ?? VIEWS[0];
  const host = DATA.hosts.find(({name}) => name === hostName) ??
      DATA.hosts.find(troubleCount) ?? DATA.hosts[0];
  const run = host.runs.findIndex((candidate) => candidate.file === file);
  const query = routeValue('q') ?? '';
  const series = search(host, query);

  if (SEARCH.value !== query) SEARCH.value = query;
  document.title = `${view.title} · ${host.name} · xbench`;
  byId('views').replaceChildren(...VIEWS.map(({id, title}) => tab(
      routeTo({view: id, host: host.name, name: null}), id === view.id, title)));
  byId('hosts').replaceChildren(...DATA.hosts.map((other) => tab(
      routeTo({host: other.name, run: null}), other === host,
      other.name || 'unnamed host', troubleCount(other) > 0 &&
          html('span', {class: 'badge bad'}, String(troubleCount(other))))));
  MAIN.replaceChildren();
  fill(MAIN, {}, [
    hostName !== null && hostName !== host.name &&
        notice(`There is no host ${hostName}; this is ${host.name}.`),
    file !== null && run < 0 &&
        notice(`This host has no run ${file}; this is its latest.`),
    series.length === 0 && query !== '' &&
        notice(`No benchmark matches ${query}.`),
    view.draw({data: DATA, host, series, width: MAIN.clientWidth,
      run: run < 0 ? host.runs.length - 1 : run}),
  ]);
}

for (const host of DATA.hosts) {
  host.series.sort((a, b) => naturalOrder(a.name, b.name));
}
SEARCH.addEventListener('input', () => {
  history.replaceState(null, '', routeTo({q: SEARCH.value || null, name: null}));
  render();
});
addEventListener('hashchange', () => {
  render();
  scrollTo(0, 0);
});
// Charts are drawn at their true size, so that their text stays legible.
let drawnWidth = MAIN.clientWidth;
addEventListener('resize', () => {
  if (MAIN.clientWidth === drawnWidth) return;
  drawnWidth = MAIN.clientWidth;
  render();
});
render();
