/** Gets the model's files from Hugging Face, once, or from a folder. */

import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { Tokenizer } from '@huggingface/tokenizers';
import * as nd from 'ndlane';
import type { Weights } from './model.ts';

const REPOSITORY = 'sentence-transformers/all-MiniLM-L6-v2';
const HUB = process.env.HF_ENDPOINT ?? 'https://huggingface.co';
const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'ndlane', 'models');
/** The model was trained on no longer texts. */
const MOST_TOKENS = 256;
const BAR_WIDTH = 30;

/** Passes `chunks` on, and draws how far they have come. `total` is 0 if the server does not say. */
async function* withProgress(
  chunks: AsyncIterable<Uint8Array>,
  name: string,
  total: number,
): AsyncGenerator<Uint8Array> {
  let loaded = 0;
  const line = (share: number) =>
    `\r${name.padEnd(22)}[${'#'.repeat(BAR_WIDTH * share).padEnd(BAR_WIDTH)}] ${(loaded / 1e6).toFixed(1)} MB`;
  for await (const chunk of chunks) {
    loaded += chunk.length;
    if (process.stderr.isTTY) process.stderr.write(line(total ? Math.min(1, loaded / total) : 0));
    yield chunk;
  }
  console.error(line(1));
}

/** The path of a file of a repository in the cache. A download that breaks leaves nothing there. */
export async function cached(repository: string, file: string): Promise<string> {
  const path = join(CACHE, repository, file);
  if (existsSync(path)) return path;
  const url = `${HUB}/${repository}/resolve/main/${file}`;
  const partial = `${path}.${process.pid}.part`;
  try {
    const { ok, status, body, headers } = await fetch(url);
    if (!ok || !body) throw new Error(`the server answered ${status}`);
    await mkdir(dirname(path), { recursive: true });
    const total = Number(headers.get('content-length') ?? headers.get('x-linked-size'));
    // A stream opens its file late, and could do so after a failure has removed it.
    await writeFile(partial, withProgress(body, basename(file), total));
    await rename(partial, path);
    return path;
  } catch (cause) {
    await rm(partial, { force: true });
    throw new Error(`Cannot download ${url}: ${(cause as Error).message}`, { cause });
  }
}

export interface Model {
  weights: Weights;
  tokenise(text: string): number[];
}

/** `folder` has `model.safetensors`, `tokenizer.json` and `tokenizer_config.json`. */
export async function loadModel(folder?: string): Promise<Model> {
  const locate = async (file: string) => (folder ? join(folder, file) : cached(REPOSITORY, file));
  const readJson = async (file: string) => JSON.parse(await readFile(await locate(file), 'utf8'));
  const tokenizer = new Tokenizer(await readJson('tokenizer.json'), await readJson('tokenizer_config.json'));
  return {
    weights: await nd.load(await locate('model.safetensors'), { format: 'safetensors' }),
    tokenise(text) {
      const { ids } = tokenizer.encode(text);
      // A text that is cut keeps its closing token.
      return ids.length > MOST_TOKENS ? [...ids.slice(0, MOST_TOKENS - 1), ...ids.slice(-1)] : ids;
    },
  };
}
