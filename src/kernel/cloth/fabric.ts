/** The values of a fabric's test sheet. */
export interface Fabric {
  /** Mass per area, in kg/m². */
  density: number;
  /** Force per width for each unit of strain along the warp and weft, in N/m. */
  stretchStiffness: number;
  /** Force per width for each radian between warp and weft, in N/m. */
  shearStiffness: number;
  /** Bending rigidity per width, in N·m. */
  bendStiffness: number;
  /** Coulomb coefficient. */
  friction: number;
}

const fabric = (
  grams: number,
  microNewtonMetres: number,
  stretch: number,
  shear: number,
  friction: number,
): Readonly<Fabric> =>
  Object.freeze({
    density: grams / 1e3,
    bendStiffness: microNewtonMetres / 1e6,
    stretchStiffness: stretch,
    shearStiffness: shear,
    friction,
  });

/** docs/cloth.md gives the source of each value, and marks the estimates. */
export const FABRICS = Object.freeze({
  cotton: fabric(175, 10.1, 5370, 158, 0.2),
  denim: fabric(246, 16.9, 8890, 122, 0.25),
  leather: fabric(480, 20, 5000, 1500, 0.5),
  stretch: fabric(145, 0.98, 2870, 33, 0.22),
  silk: fabric(180, 4.2, 4340, 21, 0.15),
  wool: fabric(162, 2.3, 9120, 42, 0.2),
  canvas: fabric(400, 70, 14000, 200, 0.25),
});

export type FabricName = keyof typeof FABRICS;

/** A partial fabric fills in from cotton. */
export function resolveFabric(choice: FabricName | Partial<Fabric>): Readonly<Fabric> {
  if (typeof choice === "string") return FABRICS[choice];
  return {
    ...FABRICS.cotton,
    ...Object.fromEntries(Object.entries(choice).filter(([, value]) => value !== undefined)),
  };
}
