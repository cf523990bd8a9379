/** Adds to the text of a module. */

/** The module with more `fields`, such as functions or globals, after its own. */
export const withFields = (text: string, fields: string[]): string =>
  `${text.slice(0, text.lastIndexOf(')'))}${fields.join('')})\n`;
