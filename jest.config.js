export default {
  roots: ["<rootDir>/src", "<rootDir>/test"],
  testMatch: ["**/*.test.js"],
  extensionsToTreatAsEsm: [".ts"],
  transform: { "\\.ts$": "@swc/jest" },
  moduleNameMapper: {
    "^babylon-drape$": "<rootDir>/src/index.ts",
    "^babylon-drape/(kernel|node)$": "<rootDir>/src/$1/index.ts",
  },
  resolver: "<rootDir>/test/support/resolver.cjs",
  maxWorkers: 2, // jest would leave one core of two idle
  testTimeout: 180_000,
  verbose: true, // lists skipped tests, whose titles give the reason
};
