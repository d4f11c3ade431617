// Where in a glTF file the Behaviors are. This imports nothing, since every page that imports the package has it.

export const EXTENSION_NAME = "DRAPE_behaviors";

interface Carrier {
  scene?: number;
  scenes?: { extras?: Record<string, unknown> }[];
  extensions?: Record<string, unknown>;
}

/** Optimisers drop extensions that they do not know, as version 1 was, and gltfpack drops the root's extras too. */
export const carriedBy = ({ scene = 0, scenes, extensions }: Carrier): unknown =>
  scenes?.[scene]?.extras?.[EXTENSION_NAME] ?? extensions?.[EXTENSION_NAME];
