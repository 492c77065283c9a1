// Shipped as it is, and loaded before the AWS SDK, which is CommonJS. Bundled by a user into an ES module, the SDK has
// no `require` for Node's own modules, and esbuild looks for a global one. Anywhere else this does nothing.
try {
  require("node:os");
} catch {
  globalThis.require = process.getBuiltinModule;
}
