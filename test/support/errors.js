import { DrapeError } from "babylon-drape/kernel";

/** Expects a DrapeError with this code, whose message holds each of `words`. */
export function expectDrapeError(action, code, ...words) {
  let error;
  try {
    action();
  } catch (thrown) {
    error = thrown;
  }
  expect(error).toBeInstanceOf(DrapeError);
  expect(error.code).toBe(code);
  for (const word of words) expect(error.message).toContain(word);
}

/** The same for a promise. */
export async function expectRejection(promise, code, ...words) {
  const error = await promise.then(
    () => undefined,
    (thrown) => thrown,
  );
  expectDrapeError(
    () => {
      throw error;
    },
    code,
    ...words,
  );
}
