/** The Explore tab: opens a source, runs code on it, and shows both. */

import { ARRAY_RECIPES, PHOTO_RECIPES, type Recipes, SAMPLE_NAMES } from '../catalogue.ts';
import type { Source } from '../protocol.ts';
import { button, find } from './dom.ts';
import { Engine, messageOf } from './engine.ts';
import * as format from './format.ts';
import { Inspector } from './inspector.ts';
import { showRuntime } from './runtime.ts';

/** A larger input waits for the Run button. */
const MOST_BYTES_TO_RUN_AT_ONCE = 2 ** 26;
/** Quick work shows no status and no Stop button, which would only flicker. */
const PATIENCE_MS = 250;
const NO_RESULT = 'Run the code to see its result.';

const engine = new Engine();
const input = new Inspector(engine, 'input', 'Input');
const result = new Inspector(engine, 'result', 'Result');
const code = find<HTMLTextAreaElement>('#code');
const [stop, time, codeError] = ['#stop', '#time', '#code-error'].map((id) => find(id));
const [sourceStatus, sourceError] = ['#source-status', '#source-error'].map((id) => find(id));

let opened: Source | undefined;
/** The visitor's actions, which happen one after another. Stop drops those that wait. */
let actions = { last: Promise.resolve(), areDropped: false };

function act(action: () => Promise<void>): void {
  const own = actions;
  own.last = own.last.then(async () => {
    if (own.areDropped) return;
    const slow = setTimeout(() => stop.toggleAttribute('hidden', false), PATIENCE_MS);
    find('#explore').ariaBusy = 'true';
    await action();
    clearTimeout(slow);
    if (document.activeElement === stop) find('#run').focus();
    stop.hidden = true;
    find('#explore').ariaBusy = 'false';
  });
}

function press(group: string, label: unknown): void {
  for (const chip of find(group).querySelectorAll('button')) chip.ariaPressed = String(chip.textContent === label);
}

async function run(): Promise<void> {
  time.textContent = 'Running…';
  codeError.textContent = '';
  try {
    const { ms, ...contents } = await engine.call('run', code.value, input.name);
    await result.show('', contents);
    time.textContent = `Ran in ${format.duration(ms)}`;
  } catch (error) {
    codeError.textContent = messageOf(error);
    time.textContent = codeError.textContent ? '' : 'Stopped';
    result.clear(NO_RESULT);
    if (!codeError.textContent) return;
  }
  await input.refresh();
}

function offer(recipes: Recipes): void {
  const group = find('#recipes');
  const chips = Object.entries(recipes).map(([title, recipe]) =>
    button(title, () => {
      code.value = recipe;
      press('#recipes', title);
      act(run);
    }),
  );
  group.replaceChildren(find('legend', group), ...chips);
}

/** Offers the code that suits the input, and runs it. What the visitor has typed is left alone. */
async function suggest(): Promise<void> {
  const { shape = [], dtype, nbytes = Infinity } = input.description ?? {};
  const isPhoto = dtype === 'uint8' && shape.length === 3 && [3, 4].includes(shape[2]);
  const recipes = isPhoto ? PHOTO_RECIPES : ARRAY_RECIPES;
  offer(recipes);
  time.textContent = codeError.textContent = '';
  const isTyped = code.value !== '' && !Object.values({ ...PHOTO_RECIPES, ...ARRAY_RECIPES }).includes(code.value);
  if (!isTyped) {
    const title = Object.keys(recipes).find((title) => recipes[title] === code.value) ?? Object.keys(recipes)[0];
    code.value = recipes[title];
    press('#recipes', title);
  }
  if (!isTyped && nbytes <= MOST_BYTES_TO_RUN_AT_ONCE) await run();
  else result.clear(NO_RESULT);
}

/** Whether `source` has become the input. */
async function open(source: Source): Promise<boolean> {
  const name = typeof source === 'string' ? source : source.name;
  const start = performance.now();
  engine.onProgress = ({ label, done = 0 }) => {
    if (performance.now() - start > PATIENCE_MS)
      sourceStatus.textContent = `${label} ${name}: ${Math.round(100 * done)}%`;
  };
  sourceError.textContent = '';
  try {
    await input.show(name, await engine.call('open', source));
    opened = source;
    press('#samples', source);
    return true;
  } catch (error) {
    sourceError.textContent = messageOf(error) && `Cannot open ${name}: ${messageOf(error)}`;
    return false;
  } finally {
    sourceStatus.textContent = '';
  }
}

function explore(source: Source | undefined): void {
  if (source) act(async () => void ((await open(source)) && (await suggest())));
}

/** Nothing but the end of its worker stops an endless loop, so the input has to be opened again. */
function restart(): void {
  actions.areDropped = true;
  actions = { last: actions.last, areDropped: false };
  engine.stop();
  act(async () => {
    codeError.textContent = '';
    result.clear(NO_RESULT);
    if (opened) await open(opened);
  });
}

function acceptDrops(onDrop: () => void): void {
  const hasFiles = (event: DragEvent): boolean => event.dataTransfer?.types.includes('Files') ?? false;
  addEventListener('dragover', (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    document.body.classList.add('dragging');
  });
  addEventListener('dragleave', () => document.body.classList.remove('dragging'));
  addEventListener('drop', (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    document.body.classList.remove('dragging');
    onDrop();
    explore(event.dataTransfer?.files[0]);
  });
}

/** `onDrop` is called when a file is dropped anywhere on the page. */
export function startExplore(onDrop: () => void): void {
  const picker = find<HTMLInputElement>('#file');
  find('#choose').onclick = () => picker.click();
  picker.onchange = () => {
    explore(picker.files?.[0]);
    picker.value = '';
  };
  acceptDrops(onDrop);
  find('#samples').append(...SAMPLE_NAMES.map((name) => button(name, () => explore(name))));

  input.onChoose = () => act(suggest);
  find('#run').onclick = () => act(run);
  stop.onclick = restart;
  code.oninput = () => press('#recipes', undefined);
  code.onkeydown = (event) => {
    if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    act(run);
  };

  result.clear(NO_RESULT);
  showRuntime(engine);
  explore(SAMPLE_NAMES[0]);
}
