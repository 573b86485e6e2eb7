// The data that xbench_report writes into the page. A `run` is an index into
// its host's runs. A `change` is relative, in time: 0.05 is 5% slower. A `time`
// is in Unix seconds.

/** @typedef {{role: string, device: string, memory: string}} Place */
/** @typedef {{run: number, change: number}} Step */
/** @typedef {'GB/s'|'ns'} Unit */

/**
 * One benchmark over the runs of a host.
 * @typedef {object} Series
 * @property {string} name
 * @property {string} operation The name less its places and size.
 * @property {Place[]} places
 * @property {?number} size
 * @property {string} curve The name less its size.
 * @property {string} link The kind that it crosses, such as "host_pcie".
 * @property {Unit} unit
 * @property {(?number)[]} median By run; null where it has no figure.
 * @property {(?number)[]} [low] The least repetition, if any run has several.
 * @property {(?number)[]} [high] The greatest repetition.
 * @property {?number} ceiling In its last run.
 * @property {string} label
 * @property {{run: number, marks: string[]}[]} marks Each holds until the next.
 * @property {Record<string, string>} failures Messages by run.
 * @property {number[]} flagged The runs in which the judge objects to it.
 * @property {Step[]} steps
 */

/**
 * @typedef {object} Run
 * @property {string} file
 * @property {string} date
 * @property {number} time
 * @property {string[]} changes How the machine differs from the run before.
 * @property {number} findings How many `check` has.
 * @property {string[]} causes What it says of them.
 * @property {string[]} stepCauses What this run's steps have in common.
 * @property {?{charts: CurveChart[], costs: NeighbourCost[]}} curves
 */

/**
 * Rates against piece size, or latencies against load.
 * @typedef {object} CurveChart
 * @property {string} title
 * @property {'piece'|'load'} against In bytes, or in GB/s.
 * @property {Unit} unit
 * @property {CurveColumn[]} columns By size or by step; at least one.
 * @property {?number} knee The index of a column.
 */

/**
 * @typedef {object} CurveColumn
 * @property {number} x
 * @property {string} note
 * @property {Record<string, {name: string, value: number, marked: boolean}>}
 *     points By curve, with the name of the benchmark.
 */

/**
 * What a copy costs the kernel beside it.
 * @typedef {object} NeighbourCost
 * @property {string} name
 * @property {string} kernel
 * @property {string} copy
 * @property {number} rate The copy's, in GB/s.
 * @property {?number} slowdown
 */

/**
 * One thing that is wrong with a host.
 * @typedef {object} Trouble
 * @property {string} kind
 * @property {string} text
 * @property {string} since When it began, in words. May be empty.
 * @property {?string[]} changes What changed then; null if that is not known.
 * @property {{source: string, text: string, remedy: string}[]} evidence
 * @property {string[]} devices Each described for whoever has to mend it.
 * @property {{name: string, kind: string, reason: string}[]} symptoms
 * @property {boolean} accepted
 */

/**
 * @typedef {object} AuditItem
 * @property {string} check
 * @property {string} status
 * @property {string} found
 * @property {string} effect
 * @property {string} remedy
 */

/**
 * Some quantities of one unit over the time of a burn-in.
 * @typedef {object} Plot
 * @property {string} title
 * @property {string} unit
 * @property {{name: string, values: (?number)[]}[]} curves By point of time.
 */

/**
 * @typedef {object} BurnIn
 * @property {string} file
 * @property {string} date
 * @property {boolean} passed
 * @property {string} summary
 * @property {string[]} causes
 * @property {number[]} seconds The points of time, from its start.
 * @property {Plot[]} plots
 * @property {{seconds: number, text: string}[]} events
 * @property {{name: string, passed: boolean, verified: string, bound: string,
 *     mismatches: number, reason: string}[]} links
 */

/**
 * All that is known of a host. It is loaded when the host is first shown.
 * @typedef {object} Host
 * @property {string} name
 * @property {Run[]} runs Oldest first. A host that is missing has none.
 * @property {Series[]} series
 * @property {Trouble[]} troubles Worst first.
 * @property {?{date: string, reason: string}} acceptance
 * @property {string[]} notes What is short of normal, but fails nothing.
 * @property {{name: string, change: number}[]} gains Against recent runs.
 * @property {AuditItem[]} audit Of the latest run, worst first.
 * @property {BurnIn[]} burnIns Oldest first.
 */

/**
 * A host's speed on one kind of link, as a share of that of like hosts.
 * @typedef {object} LinkCell
 * @property {?number} share Of its slowest device; null with nothing to compare.
 * @property {number} [typical] The same for all its figures.
 * @property {string} [device] The slowest.
 * @property {boolean} flagged
 */

/**
 * What the fleet view knows of a host.
 * @typedef {object} HostSummary
 * @property {string} name
 * @property {string} group Its kind of machine.
 * @property {string[]} drivers
 * @property {string} date Of its latest result; empty if it has none.
 * @property {{kind: string, text: string, since: string}[]} headlines Its
 *     trouble, but for what is accepted.
 * @property {number} accepted How many troubles are.
 * @property {string[]} notes How it differs from like hosts.
 * @property {Record<string, LinkCell>} links
 * @property {string} source The id of the element that holds its data, or else
 *     the address of the side file.
 */

/**
 * @typedef {object} Data
 * @property {HostSummary[]} hosts Worst first.
 * @property {string[]} distinctions What sets the slow hosts apart.
 * @property {string[]} notes On the fleet as a whole, such as an odd driver.
 * @property {{file: string, cause: string}[]} skipped
 * @property {string} folder
 * @property {number} newest The time of the newest result.
 * @property {number} silentDays For how long a result counts as recent.
 * @property {number} minStep
 * @property {number} minRuns The fewest in which steps are looked for.
 * @property {number} threshold
 * @property {number} nights
 */

/**
 * What a host's view is drawn from.
 * @typedef {object} Scene
 * @property {Data} data
 * @property {Host} host
 * @property {Series[]} series Those that match the search.
 * @property {number} run The chosen one, or the latest.
 * @property {number} width Of the page's content, in pixels.
 */
