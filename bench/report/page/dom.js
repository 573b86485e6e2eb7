// Building elements. Strings only ever become text nodes or attribute values,
// so nothing from a result file can become markup.
'use strict';

/** @typedef {Node|string|null|false} Child */
/** @typedef {Record<string, string|number>} Attributes */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {(Child|Child[])[]} children
 * @return {T}
 */
function fill(element, attributes, children) {
  for (const [key, value] of Object.entries(attributes)) {
    element.setAttribute(key, String(value));
  }
  for (const child of children.flat()) {
    if (child) element.append(child);
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {...(Child|Child[])} children
 * @return {HTMLElementTagNameMap[K]}
 */
function html(tag, attributes, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {...(Child|Child[])} children
 * @return {SVGElement}
 */
function svg(tag, attributes, ...children) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag),
      attributes, children);
}

/**
 * @param {string} title
 * @param {...(Child|Child[])} children
 * @return {HTMLElement}
 */
function card(title, ...children) {
  return html('section', {class: 'card'}, html('h2', {}, title), ...children);
}

/**
 * @param {string} text
 * @return {HTMLElement}
 */
function aside(text) {
  return html('p', {class: 'muted'}, text);
}

/**
 * Draws the first items, and more on request, so that a page of thousands of
 * benchmarks opens at once.
 * @template T
 * @param {T[]} items
 * @param {number} first How many to draw at the start.
 * @param {(item: T) => Node} draw
 * @param {string} [className]
 * @return {HTMLElement}
 */
function paged(items, first, draw, className = 'list') {
  const list = html('div', {class: className});
  const more = html('button', {type: 'button'});
  let shown = 0;
  const grow = () => {
    const next = items.slice(shown, Math.max(first, 4 * shown));
    list.append(...next.map(draw));
    shown += next.length;
    more.textContent = `Show more (${items.length - shown} left)`;
    if (shown === items.length) more.remove();
  };
  more.addEventListener('click', grow);
  const whole = html('div', {}, list, more);
  grow();
  return whole;
}

/**
 * @template T, K
 * @param {T[]} items
 * @param {(item: T) => K} keyOf
 * @return {Map<K, T[]>}
 */
function groupBy(items, keyOf) {
  /** @type {Map<K, T[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/**
 * @param {string} text
 * @return {HTMLElement}
 */
function notice(text) {
  return html('p', {class: 'notice', role: 'status'}, text);
}
