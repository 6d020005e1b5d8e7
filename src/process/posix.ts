// The calls that Linux and macOS both have, and Bun does not offer.

import { dlopen } from "bun:ffi";
import { IS_MAC } from "./platform.ts";

export const posix = dlopen(IS_MAC ? "libSystem.B.dylib" : "libc.so.6", {
  flock: { args: ["i32", "i32"], returns: "i32" },
  pipe: { args: ["ptr"], returns: "i32" },
}).symbols;
