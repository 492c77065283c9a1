import { expect } from "vitest";

/** Asserts that a promise rejects with this code and message, and returns the error. */
export async function failsWith(promise, code, message = /./) {
  const error = await promise.then(
    () => expect.unreachable("it succeeded"),
    (thrown) => thrown,
  );
  expect(error).toMatchObject({ name: "PigeonholeError", code, message: expect.stringMatching(message) });
  return error;
}
