/** Empties the functions of dependencies that never run here or need not, which the linker cannot tell. */

const UNUSED = [
  // ndlane gives rayon work only once the host has built the pool.
  /^rayon_core\S*::registry::default_global_registry$|::registry::DefaultSpawn\b/,
  /::Once>::call_once::<\S*::registry::default_global_registry>::\{closure#0\}>::\{closure#0\}$/,
  // wasm-bindgen-rayon's one channel is bounded, with room for a worker or more.
  /crossbeam_channel\S*::(flavors::(zero|list|at|tick)::|utils::sleep_until$)|::atomic_load::<\S*::time::Instant>$/,
  // These follow a thread's exit, of which wasm does not tell it, or the end of a static.
  /::thread_local::native::(eager|lazy)::destroy::/,
  /crossbeam_epoch\S*::internal::(Local>::finalize|Global>>::drop_slow)$/,
  // js-sys brings these, but JavaScript is given no closure to call.
  /^wasm_bindgen\S*::convert::closures::/,
  // A ZIP archive has raw deflate streams, which carry no Adler checksum.
  /adler2\S*::Adler32\b/,
  // No message is formatted with `{:#?}`.
  /::fmt::builders::PadAdapter\b/,
];

const NEEDLESS = [
  // This lists what a thread is to drop when it exits. wasm has no such event, so nothing reads the list.
  /^std\S*::sys::thread_local::destructors::list::register$/,
  // The pool and its builder last as long as the instance.
  /::(wbg_rayon_PoolBuilder>|registry::Registry)>>::drop_slow$/,
];

/** A function's first line, its name, and its body. */
const FUNCTION = /^( \(func \$"(.*?)" .*\n)(?: {2}.*\n)+/gm;

/** Takes and gives the text that binaryen's `wasm-dis` writes. */
export const withoutUnusedParts = (text: string): string =>
  text.replace(FUNCTION, (whole, head: string, name: string) => {
    if (NEEDLESS.some((pattern) => pattern.test(name))) return `${head}  (nop)\n`;
    return UNUSED.some((pattern) => pattern.test(name)) ? `${head}  (unreachable)\n` : whole;
  });
