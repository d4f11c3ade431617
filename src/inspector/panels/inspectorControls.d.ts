// The Inspector's typings re-export these from a package that it does not install.
declare module "@babylonjs/shared-ui-components/fluent/hoc/propertyLines/propertyLine.js" {
  type Line<Props> = import("react").FC<import("react").PropsWithChildren<{ uniqueId: string } & Props>>;
  export const PropertyLine: Line<{ label: string; description?: string }>;
  export const LineContainer: Line<{ label?: string }>;
}
