// The first view of several hosts: which need attention, and how they compare.
'use strict';

/** @type {Record<string, string>} The heat map's columns, in their order. */
const LINK_TITLES = {
  gpu_memory: 'GPU memory', host_pcie: 'Host link', host_direct: 'Direct host link',
  host_far: 'Far host link', host_unplaced: 'Host link, any node',
  nvlink: 'NVLink', xgmi: 'xGMI', peer_switch: 'PCIe switch',
  peer_pcie: 'PCIe peer', peer_far: 'Far PCIe peer', staged: 'Staged peer',
  host_memory: 'Host memory', between_nodes: 'Between NUMA nodes',
  device: 'Storage',
  network: 'Network', unknown: 'Other',
};

/**
 * The judge knows only the folder's newest result. Whether even that is old
 * depends on when the page is read.
 * @param {Data} data
 * @return {Child}
 */
function ageNotice({newest, silentDays}) {
  const age = Date.now() / 1000 - newest;
  return age > silentDays * DAY && html('p', {class: 'stale'},
      `The newest result is ${formatSpan(age)} old. This page says nothing of ` +
      'the time since.');
}

/**
 * @param {Data} data
 * @return {Child}
 */
function skippedCard({skipped}) {
  return skipped.length > 0 && card(`${countOf(skipped.length, 'file')} skipped`,
      paged('skipped', skipped, 3, ({file, cause}) => notice(`${file}: ${cause}`)));
}

/**
 * @param {HostSummary} host
 * @return {HTMLElement}
 */
function attentionRow({name, headlines}) {
  const [first, ...rest] = headlines;
  return html('a', {class: 'attention', href: routeToHost(name)},
      html('b', {class: 'host'}, formatHost(name)),
      html('span', {class: 'kinds'}, [...new Set(headlines.map(({kind}) => kind))]
          .map((kind) => badge(kind, 'bad'))),
      html('span', {class: 'text'}, prose(first.text),
          html('span', {class: 'muted when'}, prose(first.since),
              rest.length > 0 && ` (and ${rest.length} more to look at)`)));
}

/**
 * @param {HostSummary} host
 * @param {string} link
 * @return {HTMLElement}
 */
function linkSquare({name, links}, link) {
  const cell = links[link];
  if (!cell) return html('td', {});
  const {share, typical = 1, device, flagged} = cell;
  const percent = (/** @type {number} */ value) => (100 * value).toFixed(0);
  const text = share === null ? (flagged ? '!' : '–') : percent(share);
  // Full orange at 30% behind.
  const loss = share === null ? Number(flagged) : (1 - share) / 0.3;
  const detail = `${formatHost(name)}, ${LINK_TITLES[link] ?? link}: ` +
      (share === null ? 'no like host to compare with' :
          `${percent(typical)}% of like hosts` +
              (device ? `, and ${percent(share)}% on ${device}` : '')) +
      (flagged ? '; to look at' : '');
  return html('td', {class: flagged ? 'heat flagged' : 'heat',
    style: `--loss:${percent(Math.max(0, Math.min(1, loss)))}%`},
  html('a', {href: routeToHost(name, 'pairs', link), title: detail,
    'aria-label': detail}, text));
}

/**
 * @param {HostSummary} host
 * @return {HTMLElement}
 */
function stateBadge({headlines, accepted, notes}) {
  if (headlines.length > 0) return badge(headlines[0].kind, 'bad');
  if (accepted > 0) return badge('accepted', 'warn');
  if (notes.length === 0) return badge('fine', 'good');
  return fill(badge('differs', 'warn'), {title: notes.join('\n')}, []);
}

/**
 * @param {string} group
 * @param {HostSummary[]} hosts
 * @return {HTMLElement}
 */
function fleetMap(group, hosts) {
  const present = new Set(hosts.flatMap((host) => Object.keys(host.links)));
  const links = [...new Set([...Object.keys(LINK_TITLES), ...present])]
      .filter((link) => present.has(link));
  const titles = links.map((link) => LINK_TITLES[link] ?? link);
  const heading = (/** @type {string} */ title) =>
    html('th', {scope: 'col'}, title);
  const rows = html('tbody', {});
  const table = html('table', {class: 'fleet'},
      html('thead', {}, html('tr', {}, heading('Host'), heading('State'),
          titles.map((title) => fill(heading(title),
              {style: `width:${70 / titles.length}%`}, [])),
          heading('Last result'))), rows);
  return html('div', {},
      html('h3', {}, group || 'Other hosts', ' ',
          html('span', {class: 'muted'}, countOf(hosts.length, 'host'))),
      paged(`hosts ${group}`, hosts, 64, (host) => html('tr', {},
          html('th', {scope: 'row'},
              html('a', {href: routeToHost(host.name)}, formatHost(host.name))),
          html('td', {}, stateBadge(host)),
          links.map((link) => linkSquare(host, link)),
          html('td', {class: 'muted'}, host.date.slice(0, 10) || 'none')),
      rows, html('div', {class: 'scroll'}, table)));
}

/**
 * @param {Data} data
 * @param {string} query
 * @return {Child[]}
 */
function fleetView(data, query) {
  const inTrouble = (/** @type {HostSummary} */ host) => host.headlines.length > 0;
  const byName = routeValue('sort') === 'name';
  const found = searchHosts(data.hosts, query);
  const troubled = found.filter(inTrouble);
  const hosts = [...(byName ? [] : troubled),
    ...found.filter((host) => byName || !inTrouble(host))
        .sort((a, b) => naturalOrder(a.name, b.name))];
  const count = data.hosts.filter(inTrouble).length;
  const accepted =
      data.hosts.filter((host) => host.accepted > 0 && !inTrouble(host)).length;
  return [
    tiles([
      [count, `${count === 1 ? 'host' : 'hosts'} to look at`, count > 0],
      [accepted, 'with accepted trouble'],
      [data.hosts.length - count - accepted, 'fine'],
      [data.hosts.length, data.hosts.length === 1 ? 'host in all' : 'hosts in all'],
    ]),
    ageNotice(data),
    found.length === 0 && notice(`No host matches ${query}. To search ` +
        'benchmarks, open a host first.'),
    troubled.length > 0 && card('Hosts to look at, worst first',
        paged('attention', troubled, 5, attentionRow),
        data.distinctions.length > 0 && [
          html('h3', {}, 'What sets the slow hosts apart'),
          data.distinctions.map((line) => html('p', {}, prose(line)))].flat()),
    data.notes.length > 0 && paged('notes', data.notes, 3,
        (note) => html('p', {class: 'muted note'}, `Note: ${prose(note)}`)),
    found.length > 0 && card('Hosts against kinds of link',
        html('div', {class: 'toolbar'},
            picker('Order', [{value: 'trouble', text: 'Worst first'},
              {value: 'name', text: 'By name'}], byName ? 'name' : 'trouble',
            (sort) => routeTo({sort})),
            aside('The speed of each host\'s slowest device, in percent of ' +
                'that on like hosts. A framed square is trouble.')),
        [...groupBy(hosts, ({group}) => group)].map(
            ([group, members]) => fleetMap(group, members))),
    skippedCard(data),
  ];
}
