// A hook socket with no gate behind it, which shows what Codex's own HTTP client costs. It prints its address.
import { openHookSocket } from "../src/gate/socket.ts";

console.log(JSON.stringify(openHookSocket(async () => ({}), [])));
