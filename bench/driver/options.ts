/** The command line. */

import { availableParallelism } from 'node:os';
import { parseArgs } from 'node:util';
import { ScriptError } from '../../scripts/lib/shell.ts';
import type { Case } from '../cases/case.ts';
import { SUITES, type SuiteName } from '../cases/suites.ts';
import { type Lane, PEERS } from '../report/results.ts';
import type { Pace } from './measure.ts';

const LIBRARIES = ['ndlane', ...PEERS, 'loop', 'numpy', 'copy'];

const USUAL_PACE: Pace = { rounds: 7, sliceMs: 20 };
const QUICK_PACE: Pace = { rounds: 3, sliceMs: 10 };
/** The size sweep looks for 5%, and a shared machine drifts by more than that between long turns. */
const FINE_PACE: Pace = { rounds: 70, sliceMs: 4 };

export const USAGE = `npm run bench -- [PATTERN...] [FLAG...]

Runs the cases whose names contain a PATTERN: "bias", "matmul large", "[1024]".

  -s, --suite A,B       ${Object.keys(SUITES).join(', ')} or all. Default: core and jobs, or all if there is a PATTERN
  -l, --libraries A,B   ${LIBRARIES.join(', ')}, or peers for the five JS libraries
  -t, --threads A,B     thread counts, for the libraries that have threads. Default: 1 and every core
  -q, --quick           3 rounds of 10 ms, in one pass
      --rounds N        interleaved rounds. Default: 7, or 70 for sizes
      --passes N        passes through the cases, among which the rounds are dealt. Default: 3
      --slice MS        each library's time in a round. Default: 20, or 4 for sizes
      --chromium        runs the libraries in Chromium, not Node
      --model           runs examples/embeddings beside onnxruntime-web instead. It takes --threads and --rounds
      --memory          runs loops that forget their arrays instead. It takes --chromium and patterns
      --load            measures the peak memory of loading 1 GB files instead
      --no-build        measures dist/ as it is
      --footprint       measures the download size and start-up time also when cases are filtered
      --list            names the cases and runs nothing
      --json FILE       writes every figure
      --markdown FILE   writes the tables of ratios
      --chart FILE      writes an SVG chart of the first suite
      --from FILE       reports on an earlier --json, and runs nothing`;

const [text, flag] = [{ type: 'string' }, { type: 'boolean' }] as const;
const FLAGS = {
  suite: { ...text, short: 's' },
  libraries: { ...text, short: 'l' },
  threads: { ...text, short: 't' },
  quick: { ...flag, short: 'q' },
  help: { ...flag, short: 'h' },
  rounds: text,
  passes: text,
  slice: text,
  chromium: flag,
  footprint: flag,
  list: flag,
  json: text,
  markdown: text,
  chart: text,
  from: text,
} as const;

type Parsed = ReturnType<typeof parseArgs<{ options: typeof FLAGS; allowPositionals: true }>>;

/** The flags as they were given, and the run that they ask for. */
export type Options = Omit<Parsed['values'], 'passes'> & {
  passes: number;
  cases: { suite: SuiteName; spec: Case }[];
  lanes: Lane[];
  takesPart(lane: Lane, suite: SuiteName): boolean;
  paceOf(suite: SuiteName): Pace;
};

function count(name: string, given: string): number {
  if (!/^[1-9]\d*$/.test(given)) throw new ScriptError(`--${name} takes a whole number above 0, not "${given}".`);
  return Number(given);
}

/** The members of `known` that `given` lists, by name or through a group. */
function choose<T extends string>(name: string, given: string, known: T[], groups: Record<string, T[]>): T[] {
  const chosen = given.split(',').flatMap((word) => (Object.hasOwn(groups, word) ? groups[word] : [word as T]));
  const unknown = chosen.find((word) => !known.includes(word));
  if (unknown !== undefined) throw new ScriptError(`--${name} has no "${unknown}". It takes ${known.join(', ')}.`);
  return known.filter((word) => chosen.includes(word));
}

function parseFlags(args: string[]): Parsed {
  try {
    return parseArgs({ args, options: FLAGS, allowPositionals: true });
  } catch (error) {
    throw new ScriptError(`${(error as Error).message}\n\n${USAGE}`);
  }
}

export function parseOptions(args: string[]): Options {
  const { values, positionals: patterns } = parseFlags(args);

  const all = Object.keys(SUITES) as SuiteName[];
  const suites = choose('suite', values.suite ?? (patterns.length > 0 ? 'all' : 'core,jobs'), all, { all });
  const isWanted = ({ name }: Case) => patterns.length === 0 || patterns.some((pattern) => name.includes(pattern));
  const cases = suites.flatMap((suite) => SUITES[suite].filter(isWanted).map((spec) => ({ suite, spec })));
  if (cases.length === 0) throw new ScriptError('No case matches. `npm run bench -- --list --suite all` names them.');

  const libraries = choose('libraries', values.libraries ?? LIBRARIES.join(), LIBRARIES, { peers: PEERS });
  const threaded = ['ndlane', 'jax-js', 'onnxruntime', ...(values.chromium ? ['tfjs'] : [])];
  const threadCounts = new Set((values.threads ?? `1,${availableParallelism()}`).split(','));
  const lanes = libraries.flatMap((library): Lane[] =>
    [...(threaded.includes(library) ? threadCounts : ['1'])].map((n) => ({ library, threads: count('threads', n) })),
  );

  const askedPace = {
    ...(values.rounds !== undefined && { rounds: count('rounds', values.rounds) }),
    ...(values.slice !== undefined && { sliceMs: count('slice', values.slice) }),
  };

  return {
    ...values,
    cases,
    lanes,
    passes: count('passes', values.passes ?? (values.quick ? '1' : '3')),
    footprint: values.footprint || (patterns.length === 0 && suites.includes('core') && libraries.includes('ndlane')),
    // The size sweeps are about ndlane's threads and the cache, so others join them only when they are asked for.
    takesPart: ({ library }, suite) =>
      library === 'loop'
        ? suite === 'jobs'
        : !['sizes', 'tenfold'].includes(suite) || !!values.libraries || /^(ndlane|copy)$/.test(library),
    paceOf: (suite) => ({ ...(values.quick ? QUICK_PACE : suite === 'sizes' ? FINE_PACE : USUAL_PACE), ...askedPace }),
  };
}
