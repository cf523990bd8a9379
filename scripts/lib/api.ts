/** Reads the public API, with its TSDoc, from the built declarations. */

// TypeScript 7 has no stable API yet.
import ts from 'typescript5';
import { inRoot } from './shell.ts';

export interface Entry {
  /** As it is written in use: `nd.add`, `a.tolist`, `nd.shape.strides`. */
  name: string;
  /** Such as `(a, b, { dtype, out })`; empty for a property. */
  parameters: string;
  isMethodToo: boolean;
  /** The declaration file, without its extension: `ops/binary`. */
  family: string;
  text: string;
  examples: string[];
}

const TYPES = inRoot('dist/types');

export function readApi(): Entry[] {
  const program = ts.createProgram([`${TYPES}/index.d.ts`], {
    strict: true,
    module: ts.ModuleKind.NodeNext,
    types: [],
  });
  const checker = program.getTypeChecker();
  const index = checker.getSymbolAtLocation(program.getSourceFile(`${TYPES}/index.d.ts`) as ts.Node) as ts.Symbol;
  const resolved = (symbol: ts.Symbol) =>
    symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
  const exported = new Map(checker.getExportsOfModule(index).map((symbol) => [symbol.name, resolved(symbol)]));
  const membersOf = (name: string) => checker.getDeclaredTypeOfSymbol(exported.get(name) as ts.Symbol).getProperties();
  const members = membersOf('NDArray');

  const optionKeys = (type: ts.Type): string[] =>
    (type.isUnion() ? type.types : [type])
      .filter(
        (part) => part.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection) && !checker.isArrayLikeType(part),
      )
      .flatMap((part) => part.getProperties().map(({ name }) => name));

  /** A parameter's name, or the keys of the options that it is. A rest tuple stands for its members. */
  function spell(declaration: ts.ParameterDeclaration | ts.NamedTupleMember, type: ts.Type): string[] {
    const name = declaration.name.getText();
    const list = type.isUnion() && declaration.dotDotDotToken ? (type.types.at(-1) as ts.Type) : type;
    if (declaration.dotDotDotToken && checker.isTupleType(list)) {
      const { labeledElementDeclarations: labels } = (list as ts.TupleTypeReference).target;
      const parts = checker.getTypeArguments(list as ts.TypeReference);
      if (labels?.every(Boolean))
        return parts.flatMap((part, place) => spell(labels[place] as ts.NamedTupleMember, part));
      if (parts.length === 0) return [];
    }
    if (/options$|^layout$/i.test(name)) return [`{ ${[...new Set(optionKeys(type))].sort().join(', ')} }`];
    return [declaration.dotDotDotToken ? `...${name}` : declaration.questionToken ? `${name}?` : name];
  }

  function describe(name: string, symbol: ts.Symbol): Entry {
    const overloads = checker.getTypeOfSymbol(symbol).getCallSignatures();
    const spelled = overloads.map(({ parameters }) =>
      parameters.flatMap((one) => spell(one.valueDeclaration as ts.ParameterDeclaration, checker.getTypeOfSymbol(one))),
    );
    const fullest = spelled.map((parameters) => `(${parameters.join(', ')})`).sort((a, b) => b.length - a.length)[0];
    const links = (parts: ts.SymbolDisplayPart[] | undefined) =>
      ts.displayPartsToString(parts).replace(/\{@link (\S+?) ?\}/g, '`$1`');
    const file = symbol.declarations?.[0].getSourceFile().fileName ?? '';
    return {
      name,
      parameters: fullest ?? '',
      isMethodToo: members.some((member) => `nd.${member.name}` === name),
      family: file.replace(/^.*\/dist\/types\/|\.d\.ts$/g, ''),
      text: links(symbol.getDocumentationComment(checker)),
      examples: symbol.getJsDocTags(checker).flatMap((tag) => (tag.name === 'example' ? [links(tag.text)] : [])),
    };
  }

  const values = [...exported].filter(([, symbol]) => symbol.flags & ts.SymbolFlags.Value);
  const functions = values.flatMap(([name, symbol]) => {
    const type = checker.getTypeOfSymbol(symbol);
    const isGroup = type.getCallSignatures().length === 0 && !(symbol.flags & ts.SymbolFlags.Class);
    return isGroup
      ? type.getProperties().map((member) => describe(`nd.${name}.${member.name}`, member))
      : [describe(`nd.${name}`, symbol)];
  });
  const ownMembers = members.filter(
    ({ name }) => !exported.has(name) && !name.startsWith('#') && !name.startsWith('__'),
  );
  return [
    ...functions,
    ...ownMembers.map((member) => describe(`a.${member.name}`, member)),
    ...membersOf('Generator').map((member) => describe(`rng.${member.name}`, member)),
  ];
}
