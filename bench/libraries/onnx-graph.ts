/** Builds small ONNX models. */
import protobuf from 'protobufjs';

/** The fields of ONNX's schema that the benchmark's models use. */
const SCHEMA = `
  syntax = "proto2";
  message Model { optional int64 irVersion = 1; optional Graph graph = 7; repeated Opset opsets = 8; }
  message Opset { optional string domain = 1; optional int64 version = 2; }
  message Graph {
    repeated Node nodes = 1; optional string name = 2;
    repeated Tensor initializers = 5; repeated Value outputs = 12;
  }
  message Node {
    repeated string inputs = 1; repeated string outputs = 2; optional string type = 4;
    repeated Attribute attributes = 5;
  }
  message Attribute {
    optional string name = 1; optional int64 int = 3; repeated int64 ints = 8; optional int32 type = 20;
  }
  message Tensor {
    repeated int64 dims = 1; optional int32 type = 2; optional string name = 8; optional bytes data = 9;
  }
  message Value { optional string name = 1; }
`;
const Model = protobuf.parse(SCHEMA).root.lookupType('Model');

export const ELEMENT_TYPES = { float32: 1, uint8: 2, int64: 7, float64: 11 };
const ATTRIBUTE_TYPES = { int: 2, ints: 7 };

type Attributes = Record<string, number | number[]>;

/** A graph under construction. Its values go by name. */
export class Graph {
  readonly #nodes: object[] = [];
  readonly #initializers: object[] = [];
  #names = 0;

  constant(values: ArrayBufferView, dims: number[], dtype: keyof typeof ELEMENT_TYPES): string {
    const name = this.#newName();
    const data = new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
    this.#initializers.push({ name, dims, data, type: ELEMENT_TYPES[dtype] });
    return name;
  }

  floats(values: number[], dims = [values.length]): string {
    return this.constant(Float32Array.from(values), dims, 'float32');
  }

  integers(values: number[]): string {
    return this.constant(BigInt64Array.from(values, BigInt), [values.length], 'int64');
  }

  node(type: string, inputs: string[], attributes: Attributes = {}): string {
    return this.nodeWithOutputs(1, type, inputs, attributes)[0];
  }

  nodeWithOutputs(count: number, type: string, inputs: string[], given: Attributes = {}): string[] {
    const outputs = Array.from({ length: count }, () => this.#newName());
    const attributes = Object.entries(given).map(([name, value]) => {
      const kind = Array.isArray(value) ? 'ints' : 'int';
      return { name, [kind]: value, type: ATTRIBUTE_TYPES[kind] };
    });
    this.#nodes.push({ type, inputs, outputs, attributes });
    return outputs;
  }

  encode(outputs: string[]): Uint8Array {
    const graph = {
      name: 'case',
      nodes: this.#nodes,
      initializers: this.#initializers,
      outputs: outputs.map((name) => ({ name })),
    };
    return Model.encode({ irVersion: 9, graph, opsets: [{ domain: '', version: 20 }] }).finish();
  }

  #newName(): string {
    return `v${this.#names++}`;
  }
}
