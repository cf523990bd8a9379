/** A card that shows the arrays of the input or of the result, one at a time. */

import { HEAT_COLOURS } from '../catalogue.ts';
import type { Contents, Description, Picture, Side } from '../protocol.ts';
import { button, download, element, find, paint } from './dom.ts';
import { type Engine, messageOf } from './engine.ts';
import { histogram, layoutFacts, scale, valueFacts } from './figures.ts';
import { slicer, usualPlane } from './slicer.ts';

/** Below this many columns, an image shows its cells; past this ratio of its sides, it is stretched. */
const [COARSE_WIDTH, NARROW_RATIO] = [400, 6];
const RAMP = `background: linear-gradient(to right, ${HEAT_COLOURS.map((colour) => `rgb(${colour})`)})`;

const printed = (text: string): HTMLElement => element('pre', { className: 'printed', tabIndex: 0 }, text);

function showPicture(canvas: HTMLCanvasElement, legend: HTMLElement, { image, range, isThinned }: Picture): void {
  const { width, height } = paint(canvas, image);
  canvas.classList.toggle('coarse', width < COARSE_WIDTH);
  canvas.classList.toggle('narrow', Math.max(width / height, height / width) > NARROW_RATIO);
  legend.replaceChildren(
    range ? scale(range, element('span', { className: 'ramp', style: RAMP })) : '',
    isThinned ? `Thinned to ${height} × ${width} for display.` : '',
  );
}

export class Inspector {
  /** The array that is shown. */
  name = '';
  description: Description | undefined;
  onChoose: () => void = () => {};
  readonly #engine: Engine;
  readonly #side: Side;
  readonly #caption = element('span', { className: 'caption' });
  readonly #chooser = element('select', { ariaLabel: 'Array', hidden: true });
  readonly #error = element('p', { className: 'error', role: 'alert' });
  readonly #contents = element('div', { className: 'contents' });
  #redraw: () => Promise<void> = async () => {};

  constructor(engine: Engine, side: Side, title: string) {
    this.#engine = engine;
    this.#side = side;
    const header = element('header', {}, element('h2', {}, title), this.#caption);
    find(`#${side}`).append(header, this.#chooser, this.#error, this.#contents);
  }

  async show(caption: string, { names, text = '' }: Contents): Promise<void> {
    this.#reset(caption);
    this.#chooser.replaceChildren();
    for (const name of names) this.#chooser.append(element('option', {}, name));
    this.#chooser.hidden = names.every((name) => name === '');
    this.#chooser.onchange = () => this.#choose(names[this.#chooser.selectedIndex]).then(this.onChoose);
    if (names.length > 0) return this.#choose(names[0]);
    const save = button('Download text', () => download(new File([text], `${this.#side}.txt`)));
    this.#contents.replaceChildren(printed(text), element('div', { className: 'actions' }, save));
  }

  clear(hint: string): void {
    this.#reset('');
    this.#chooser.hidden = true;
    this.#contents.replaceChildren(element('p', { className: 'help' }, hint));
  }

  /** Shows the values again, in the same slice, since code may have written to them. */
  async refresh(): Promise<void> {
    if (!this.description) return;
    await this.#reporting(async () => {
      const description = await this.#engine.call('describe', this.#side, this.name);
      this.#contents.querySelector('.values')?.replaceChildren(...this.#values(description));
      await this.#redraw();
    });
  }

  #reset(caption: string): void {
    this.#caption.textContent = this.#caption.title = caption;
    this.#error.textContent = '';
    this.description = undefined;
  }

  async #reporting(action: () => Promise<void>): Promise<void> {
    this.#error.textContent = '';
    await action().catch((error) => {
      this.#error.textContent = messageOf(error);
    });
  }

  #choose(name: string): Promise<void> {
    this.name = name;
    this.#redraw = async () => {};
    return this.#reporting(async () => {
      const description = await this.#engine.call('describe', this.#side, name).catch((error) => {
        this.#contents.replaceChildren();
        throw error;
      });
      this.description = description;
      const { shape, dtype } = description;
      const save = (): Promise<void> =>
        this.#reporting(() => this.#engine.call('save', this.#side, name).then(download));
      const actions = element(
        'div',
        { className: 'actions' },
        button(`Download .${dtype === 'bfloat16' ? 'safetensors' : 'npy'}`, save),
      );
      const view = shape.length > 0 && !shape.includes(0) ? this.#view(name, shape, actions) : [];
      await this.#redraw();
      const values = element('div', { className: 'contents values' }, ...this.#values(description));
      this.#contents.replaceChildren(...view, layoutFacts(description), values, actions);
    });
  }

  #values(description: Description): HTMLElement[] {
    const { shape, text, histogram: counts } = description;
    if (shape.length === 0) return [printed(text)];
    const elements = element('details', {}, element('summary', {}, 'Elements'), printed(text));
    return [valueFacts(description), ...(counts.length > 0 ? [histogram(description)] : []), elements];
  }

  /** The picture and its controls. Its button goes to `actions`. */
  #view(name: string, shape: readonly number[], actions: HTMLElement): HTMLElement[] {
    const canvas = element('canvas', { role: 'img', ariaLabel: `The chosen slice of the ${this.#side}` });
    const legend = element('figcaption', { className: 'caption' });
    const plane = usualPlane(shape);
    let [isDrawing, isStale] = [false, false];
    // A slider moves faster than a large slice is drawn, so only its last place is asked for.
    const redraw = async (): Promise<void> => {
      isStale = true;
      if (isDrawing) return;
      isDrawing = true;
      try {
        while (isStale) {
          isStale = false;
          showPicture(canvas, legend, await this.#engine.call('draw', this.#side, name, plane));
        }
      } finally {
        isDrawing = false;
      }
    };
    this.#redraw = redraw;
    const savePicture = (): void => canvas.toBlob((png) => png && download(new File([png], `${this.#side}.png`)));
    actions.append(button('Download .png', savePicture));
    const figure = element('figure', { className: 'picture' }, canvas, legend);
    return plane ? [figure, slicer(shape, plane, () => this.#reporting(redraw))] : [figure];
  }
}
