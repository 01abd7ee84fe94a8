// CURVE keys, in the ZeroMQ certificate files that `irsegctl keygen` writes.

import { readFileSync } from "node:fs";

const Z85_KEY = /^[0-9a-zA-Z.\-:+=^!/*?&<>()[\]{}@%$#]{40}$/;

/** Return the socket options for the client's secret certificate and the daemon's public one. */
export function curveOptions(key, serverKey) {
  if (key == null && serverKey == null) return {};
  if (key == null || serverKey == null) throw new TypeError("CURVE needs both key and serverKey");
  return {
    curvePublicKey: readKey(key, "public"),
    curveSecretKey: readKey(key, "secret"),
    curveServerKey: readKey(serverKey, "public"),
  };
}

function readKey(path, kind) {
  const line = new RegExp(`^\\s*${kind}-key\\s*=\\s*["']?([^"'\\s]*)`, "m");
  const key = line.exec(readFileSync(path, "utf8"))?.[1];
  if (!Z85_KEY.test(key)) throw new Error(`${path} holds no ${kind} key of 40 Z85 characters`);
  return key;
}
