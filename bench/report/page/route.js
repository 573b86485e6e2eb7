// The state of the page lives in the address's fragment, so that every view
// has a link: #view=history&host=node1&name=DMA%2Fcopy...
'use strict';

/** @typedef {'view'|'host'|'name'|'run'|'q'} RouteKey */

/**
 * @param {RouteKey} key
 * @return {?string}
 */
function routeValue(key) {
  return new URLSearchParams(location.hash.slice(1)).get(key);
}

/**
 * The present fragment with some values changed; null removes one.
 * @param {Partial<Record<RouteKey, ?string>>} changes
 * @return {string}
 */
function routeTo(changes) {
  const route = new URLSearchParams(location.hash.slice(1));
  for (const [key, value] of Object.entries(changes)) {
    if (value === null) route.delete(key);
    else route.set(key, value);
  }
  return `#${route}`;
}

/**
 * A link names its host, as the default one may be another tomorrow.
 * @param {Host} host
 * @param {string} name
 * @return {string}
 */
function routeToBenchmark(host, name) {
  return routeTo({view: 'history', host: host.name, name, run: null});
}

/**
 * @param {Scene} scene
 * @return {HTMLElement}
 */
function runPicker({host, run}) {
  const options = host.runs.map(
      ({file}, index) => html('option', {value: file}, formatDate(host, index)));
  const select = html('select', {id: 'run'}, options.reverse());
  select.value = host.runs[run].file;
  select.addEventListener('change', () => {
    location.hash = routeTo({host: host.name, run: select.value});
  });
  return html('label', {}, 'Run ', select);
}
