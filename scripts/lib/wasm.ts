/** Compiles the crate into `build/<variant>/`: a wasm module, and wasm-bindgen's glue for it. */

import { createHash } from 'node:crypto';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withConstantsAsGlobals } from './constants.ts';
import { exportSteps, renameImports, withoutHashes } from './glue.ts';
import { withMatchingLocals } from './locals.ts';
import { withRankedNames } from './order.ts';
import { inRoot, run, runPackage } from './shell.ts';
import { bindgenPath, rustPath, targetFolder, WASM_TARGET } from './toolchain.ts';
import { uniform } from './uniform.ts';
import { withoutUnusedParts } from './unused.ts';
import { withWaitsApart } from './waits.ts';

export type Variant = 'threaded' | 'unshared';

export interface WasmOptions {
  /** Compiles with little optimisation. */
  quick?: boolean;
  /** Keeps function names, for a profiler. */
  names?: boolean;
}

const THREAD_SYMBOLS = ['__wasm_init_tls', '__tls_size', '__tls_align', '__tls_base', '__heap_base'];
const link = (...args: string[]) => args.map((arg) => `-Clink-arg=${arg}`);
// The stack comes first. At this size the constants behind it have addresses below 2²⁰, which take a byte less.
const STACK = link(`-zstack-size=${896 * 1024}`);
// The host makes the memory, and so chooses its maximum.
const IMPORTED_MEMORY = link('--import-memory', `--max-memory=${2 ** 32}`);

/** A panic is a trap, which JavaScript reports, so its message would only add to the download. */
const TRAP_ON_PANIC = ['-Zunstable-options', '-Cpanic=immediate-abort'];
/** Otherwise the crate has its own copies of what the standard library has made from generics, the allocator among them. */
const SHARED_GENERICS = '-Zshare-generics=y';
const THREADS = link('--shared-memory', ...THREAD_SYMBOLS.map((symbol) => `--export=${symbol}`));
export const SIMD = '-Ctarget-feature=+simd128';

const COMMON_FLAGS = [...TRAP_ON_PANIC, SHARED_GENERICS, ...STACK, ...IMPORTED_MEMORY];
const RUSTFLAGS: Record<Variant, string[]> = {
  threaded: [`${SIMD},+atomics,+bulk-memory`, ...COMMON_FLAGS, ...THREADS],
  unshared: [SIMD, ...COMMON_FLAGS],
};

/**
 * LLVM copies code freely, which costs a quarter of the download and gains little: the kernels say what is to be
 * inlined and vectorised, and the host unrolls loops itself. Strength reduction keeps offsets out of the loads, and
 * the host finds common subexpressions again.
 */
const FRUGAL_CODE = [
  // Of what level 3 adds, only the packing of scalars into vectors and the unrolling of short loops repay their code.
  '-Copt-level=2',
  '-Cpasses=slp-vectorizer instcombine<no-verify-fixpoint>',
  '-Zinline-mir=no',
  '-Cno-vectorize-loops',
  ...[
    'inline-threshold=60',
    'inlinehint-threshold=100',
    'inline-call-penalty=10',
    'inline-memaccess-cost=2',
    'unroll-threshold=300',
    // No kernel has a longer loop to unroll, and LLVM would write out whole searches of tables.
    'unroll-full-max-count=16',
    'enable-pre=false',
    'enable-load-pre=false',
    'unroll-runtime=false',
    'unroll-allow-partial=false',
    'unroll-allow-peeling=false',
    'enable-nontrivial-unswitch=false',
    'jump-threading-threshold=2',
    'tail-dup-size=1',
    'disable-lsr',
    // The default turns a row of stores round, which makes them up to three times as slow if they are not aligned.
    'pre-RA-sched=source',
    'disable-machine-cse',
  ].map((option) => `-Cllvm-args=-${option}`),
];

/** These only start and wake threads, or take over from a kernel for a rare value. */
const COLD_CRATES = [
  'wasm-bindgen',
  'js-sys',
  'wasm-bindgen-rayon',
  'rayon-core',
  'crossbeam-channel',
  'crossbeam-deque',
  'crossbeam-epoch',
  'libm',
];
const FRUGAL_CRATES = COLD_CRATES.map((name) => `--config=profile.release.package.${name}.opt-level="z"`);

const WASM_FEATURES = ['simd', 'threads', 'bulk-memory', 'nontrapping-float-to-int', 'reference-types', 'multivalue'];

export const builtWasm = (variant: Variant): string => inRoot('build', variant, 'ndlane_bg.wasm');

async function compile(variant: Variant, profile: string): Promise<string> {
  const target = targetFolder(variant);
  const what = ['--lib', '--crate-type=cdylib', '--features=bindings', `--profile=${profile}`];
  // The standard library ships without atomics, and rebuilding it is an unstable feature.
  // Its small form has slow sorts, which ndlane does not use.
  const std = ['-Zbuild-std=std,panic_abort', '-Zbuild-std-features=optimize_for_size'];
  const how = [`--target=${WASM_TARGET}`, `--target-dir=${target}`, ...std];
  const frugal = profile === 'release' ? [...FRUGAL_CRATES, '--', ...FRUGAL_CODE] : [];
  await run('cargo', ['rustc', ...what, ...how, ...frugal], {
    env: { RUSTC_BOOTSTRAP: '1', RUSTFLAGS: RUSTFLAGS[variant].join(' '), PATH: await rustPath() },
  });
  return join(target, WASM_TARGET, profile, 'ndlane.wasm');
}

/** wasm-opt's -O levels make the gzipped file larger. */
async function shrink(file: string, keepsNames: boolean): Promise<void> {
  const features = WASM_FEATURES.map((name) => `--enable-${name}`);
  const binaryen = (tool: string, input: string, output: string, ...flags: string[]) =>
    runPackage(`binaryen/bin/${tool}`, [input, ...flags, ...features, '-o', output]);
  const wasmOpt = (...flags: string[]) => binaryen('wasm-opt', file, file, ...flags);
  const rewrite = async (change: (text: string) => string, ...flags: string[]) => {
    const text = `${file}.wat`;
    await binaryen('wasm-dis', file, text);
    writeFileSync(text, change(readFileSync(text, 'utf8')));
    await binaryen('wasm-as', text, file, ...flags);
    rmSync(text);
  };
  const tidying = ['--rse', '--vacuum', '--remove-unused-names', '--merge-blocks'];
  // The lowest memory is the far end of the stack, so a small constant that is added to an address cannot wrap it.
  const offsets = ['--low-memory-unused', '--optimize-added-constants'];
  // Branches stay branches: the host would compute both sides of a select.
  const branches = ['--remove-unused-brs', ...tidying];
  await wasmOpt(
    '--pass-arg=remove-unused-brs-never-unconditionalize',
    ...offsets,
    ...tidying,
    ...branches,
    ...branches,
    // Once each value has a local of its own, the stores that set a new one to zero can go, and some copies.
    '--ssa-nomerge',
    '--rse',
    '--simplify-locals-nostructure',
    '--coalesce-locals',
    '--simplify-locals-nostructure',
    '--reorder-locals',
    '--vacuum',
    '--duplicate-function-elimination',
    '--remove-unused-module-elements',
    '--debuginfo',
  );
  const changes = [withoutHashes, withoutUnusedParts, uniform, withConstantsAsGlobals, withWaitsApart];
  await rewrite((text) => changes.reduce((changed, change) => change(changed), text), '--debuginfo');
  await wasmOpt(
    ...tidying,
    '--dce',
    '--duplicate-function-elimination',
    '--remove-unused-module-elements',
    '--debuginfo',
  );
  writeFileSync(file, withRankedNames(readFileSync(file)));
  await wasmOpt('--reorder-functions-by-name', '--debuginfo');
  await rewrite(withMatchingLocals, ...(keepsNames ? ['--debuginfo'] : []));
}

/** Builds one variant, and skips the steps whose input has not changed. */
export async function buildWasm(variant: Variant, { quick = false, names = false }: WasmOptions): Promise<void> {
  const compiled = await compile(variant, quick ? 'quick' : 'release');
  const folder = inRoot('build', variant);
  const stampFile = join(folder, 'stamp');
  const steps = 'wasm constants fields glue likeness locals order polish ranges uniform unused waits'.split(' ');
  const recipe = Buffer.concat(steps.map((step) => readFileSync(new URL(`${step}.ts`, import.meta.url))));
  const stamp = createHash('sha256').update(readFileSync(compiled)).update(recipe).update(`${names}`).digest('hex');
  if (existsSync(stampFile) && readFileSync(stampFile, 'utf8') === stamp) return;

  rmSync(folder, { recursive: true, force: true });
  const bindgen = ['--target=web', '--omit-default-module-path', '--remove-producers-section', `--out-dir=${folder}`];
  await run('wasm-bindgen', [compiled, ...bindgen], { env: { PATH: await bindgenPath() } });
  exportSteps(folder);
  if (!quick) {
    await shrink(builtWasm(variant), names);
    renameImports(folder);
  }
  writeFileSync(stampFile, stamp);
}
