/** A `.npy` file with the header as given. */
export function npyFile(header, data = [], major = 1) {
  const text = new TextEncoder().encode(header);
  const length = new Uint8Array(Uint32Array.of(text.length).buffer, 0, major === 1 ? 2 : 4);
  return Uint8Array.of(0x93, ...new TextEncoder().encode('NUMPY'), major, 0, ...length, ...text, ...data);
}

export const npyHeader = (descr, shape, order = 'False') =>
  `{'descr': ${descr}, 'fortran_order': ${order}, 'shape': ${shape}, }\n`;
