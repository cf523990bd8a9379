/** Finds the Rust tools that the wasm builds need, and installs those that are missing in the user's cache folder. */

import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { inRoot, run, ScriptError, which } from './shell.ts';

const RUST_VERSION = '1.96.0';
export const WASM_TARGET = 'wasm32-unknown-unknown';
const cache = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'ndlane');

/** A folder for cargo's output. Builds with different flags each have their own, or they would evict each other. */
export const targetFolder = (name: string): string => inRoot(process.env.CARGO_TARGET_DIR ?? 'target', name);

async function rustFromRustup(): Promise<string | undefined> {
  const rustup = (...args: string[]) => run('rustup', args, { capture: true, env: { RUSTUP_AUTO_INSTALL: '0' } });
  const locate = async () => dirname((await rustup('which', '--toolchain', RUST_VERSION, 'cargo')).trim());
  if (!which(['rustup'])) return undefined;
  const installed = await locate().catch(() => undefined);
  const parts = [WASM_TARGET, 'src'];
  if (installed && parts.every((part) => existsSync(join(installed, '../lib/rustlib', part)))) return installed;
  console.error(`Installing Rust ${RUST_VERSION} with rustup`);
  const contents = ['--profile=minimal', `--target=${WASM_TARGET}`, '--component=rust-src,clippy,rustfmt'];
  try {
    await rustup('toolchain', 'install', RUST_VERSION, '--no-self-update', ...contents);
    return await locate();
  } catch (error) {
    console.error((error as Error).message);
    return undefined;
  }
}

/** The folder that has `program`, from an environment `name` in the cache. Nothing if there is no conda to make it. */
export async function fromConda(name: string, program: string, packages: string[]): Promise<string | undefined> {
  const prefix = join(cache, name);
  if (which([program], join(prefix, 'bin'))) return join(prefix, 'bin');
  const conda = which(['micromamba', 'mamba', 'conda']);
  if (!conda) return undefined;
  console.error(`Installing ${name} from conda-forge in ${prefix}`);
  await run(conda, ['create', '-y', '-p', prefix, '-c', 'conda-forge', ...packages], { capture: true });
  return join(prefix, 'bin');
}

/** The folder of a cargo that has the wasm target and the standard library's source. */
async function rust(): Promise<string> {
  const name = `rust-${RUST_VERSION}`;
  const packages = ['rust', `rust-std-${WASM_TARGET}`, 'rust-src'].map((part) => `${part}=${RUST_VERSION}`);
  const cached = which(['cargo'], join(cache, name, 'bin'));
  const folder = (!cached && (await rustFromRustup())) || (await fromConda(name, 'cargo', [...packages, 'wasm-pack']));
  if (folder) return folder;
  throw new ScriptError(
    `Building ndlane needs Rust ${RUST_VERSION}. Install rustup (https://rustup.rs) or micromamba, and run this again.`,
  );
}

/** Returns `path` with `program` on it, which is built from `crate` if the cache lacks it. */
async function withCargoTool(path: string, program: string, crate: string, version: string): Promise<string> {
  const prefix = join(cache, `${program}-${version}`);
  if (!which([program], join(prefix, 'bin'))) {
    console.error(`Installing ${crate} ${version} in ${prefix}`);
    const env = { PATH: path, CARGO_PROFILE_DEV_DEBUG: 'false' };
    const quickly = ['--debug', '--no-default-features'];
    await run('cargo', ['install', crate, '--quiet', ...quickly, '--version', version, '--root', prefix], { env });
  }
  return join(prefix, 'bin') + delimiter + path;
}

/** Builds that run side by side must not each install the same tool. */
function once<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => (made ??= make());
}

/** A `PATH` that leads to the wasm toolchain's cargo. */
export const rustPath = once(async () => (await rust()) + delimiter + process.env.PATH);

/** The environment for native work: the user's own cargo if there is one, so that its output is reused. */
export async function nativeEnv(): Promise<NodeJS.ProcessEnv> {
  return which(['cargo']) ? {} : { PATH: await rustPath() };
}

/** `rustPath` and the wasm-bindgen command, whose version must be that of the crate. */
export const bindgenPath = once(async () => {
  const version = /name = "wasm-bindgen"\s+version = "(.+)"/.exec(readFileSync(inRoot('Cargo.lock'), 'utf8'))?.[1];
  if (!version) throw new ScriptError('Cargo.lock does not list wasm-bindgen');
  return withCargoTool(await rustPath(), 'wasm-bindgen', 'wasm-bindgen-cli', version);
});

/** `bindgenPath` and wasm-pack, which is compiled only where conda cannot supply it, as that takes minutes. */
export async function wasmPackPath(): Promise<string> {
  const path = await bindgenPath();
  if (which(['wasm-pack'], path)) return path;
  const folder = await fromConda('wasm-pack', 'wasm-pack', ['wasm-pack=0.14']).catch(({ message }) => {
    console.error(message);
  });
  return folder ? path + delimiter + folder : withCargoTool(path, 'wasm-pack', 'wasm-pack', '0.13.1');
}
