/** The controls that choose a 2-D slice. */

import type { Plane } from '../protocol.ts';
import { element } from './dom.ts';

const mayBeColours = (extent: number | undefined): boolean => extent === 3 || extent === 4;

/** An image if the shape looks like one, with its colours last or first; otherwise the last two axes. */
export function usualPlane(shape: readonly number[]): Plane | undefined {
  const last = shape.length - 1;
  if (last < 1) return undefined;
  const indices = shape.map(() => 0);
  if (last >= 2 && mayBeColours(shape[last]) && shape[last - 1] > 4) {
    return { rows: last - 2, columns: last - 1, colours: last, indices };
  }
  const colours = shape[last - 2] === 3 && shape[last] > 4 ? last - 2 : undefined;
  return { rows: last - 1, columns: last, colours, indices: shape.map((extent) => extent >> 1) };
}

/** Controls that edit `plane`, and call `onChange` after each edit. */
export function slicer(shape: readonly number[], plane: Plane, onChange: () => void): HTMLElement {
  const axes = [...shape.keys()];
  const others = (): number[] => axes.filter((axis) => axis !== plane.rows && axis !== plane.columns);
  const colourAxis = (): number | undefined => others().findLast((axis) => mayBeColours(shape[axis]));

  const selects = (['rows', 'columns'] as const).map((role) => {
    const options = axes.map((axis) => element('option', {}, `axis ${axis}`));
    const select = element('select', { name: role }, ...options);
    select.onchange = () => {
      const other = role === 'rows' ? 'columns' : 'rows';
      if (plane[other] === select.selectedIndex) plane[other] = plane[role];
      plane[role] = select.selectedIndex;
      edited();
    };
    return select;
  });
  const inColour = element('input', { type: 'checkbox', checked: plane.colours !== undefined, onchange: edited });
  const colourLabel = element('label', {}, inColour, 'RGB');

  const sliders = axes.map((axis) => {
    const value = String(plane.indices[axis]);
    const input = element('input', { type: 'range', min: '0', max: String(shape[axis] - 1), value });
    const shown = element('span', { ariaHidden: 'true' }, value);
    input.oninput = () => {
      plane.indices[axis] = input.valueAsNumber;
      shown.textContent = input.value;
      onChange();
    };
    return element('label', { className: 'slider' }, `Axis ${axis}`, input, shown);
  });

  /** Controls are hidden and not remade, so that the focus stays where it is. */
  function update(): void {
    [selects[0].selectedIndex, selects[1].selectedIndex] = [plane.rows, plane.columns];
    colourLabel.style.display = colourAxis() === undefined ? 'none' : '';
    for (const axis of axes) {
      const isCut = others().includes(axis) && axis !== plane.colours && shape[axis] > 1;
      sliders[axis].style.display = isCut ? '' : 'none';
    }
  }

  function edited(): void {
    plane.colours = inColour.checked ? colourAxis() : undefined;
    update();
    onChange();
  }

  update();
  const labels = [element('label', {}, 'Rows', selects[0]), element('label', {}, 'Columns', selects[1])];
  return element('div', { className: 'slicer' }, ...labels, colourLabel, ...sliders);
}
