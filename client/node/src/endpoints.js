// Where the daemon is when no endpoint is given. The rules are those of irseg_client.endpoints.

import { once } from "node:events";
import { lstat, mkdir } from "node:fs/promises";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

import { ErrorCode, IrsegError } from "./errors.js";

const SYSTEM_SOCKET = "/run/irseg/irseg.sock";

/** Return each endpoint once. A string may hold several, with commas between them. */
export function listEndpoints(given) {
  const split = (text) => text.split(",").map((each) => each.trim());
  const endpoints = [...new Set(typeof given === "string" ? split(given).filter(Boolean) : given)];
  if (!endpoints.length) throw new TypeError("the list of endpoints is empty");
  return endpoints;
}

/** While neither socket is live, the user's is the one to wait on. */
export async function findEndpoints() {
  const named = process.env.IRSEG_ENDPOINT;
  if (named) return listEndpoints(named);
  if (!process.geteuid) {
    const advice = "give an endpoint such as tcp://HOST:PORT, or set IRSEG_ENDPOINT";
    const message = `this system has no default socket for irsegd; ${advice}`;
    throw new IrsegError(ErrorCode.Unavailable, message);
  }
  const path = userSocket();
  if (!(await isListening(path)) && (await isListening(SYSTEM_SOCKET))) {
    return [`ipc://${SYSTEM_SOCKET}`];
  }
  try {
    await secureDirectory(dirname(path));
  } catch (error) {
    const message = `cannot use the user's irsegd socket: ${error.message}`;
    throw new IrsegError(ErrorCode.Unavailable, message);
  }
  return [`ipc://${path}`];
}

function userSocket() {
  const runtime = process.env.XDG_RUNTIME_DIR;
  const directory = runtime ? join(runtime, "irseg") : join(tmpdir(), `irseg-${process.geteuid()}`);
  return join(directory, "irseg.sock");
}

/** Under /tmp anyone could have made it first, to read the texts sent to a socket of their own. */
async function secureDirectory(directory) {
  await mkdir(directory, { mode: 0o700, recursive: true });
  const status = await lstat(directory);
  if (!status.isDirectory() || status.uid !== process.geteuid() || status.mode & 0o077) {
    throw new Error(`${directory} must be a private directory: this user's, mode 700, not a link`);
  }
}

/** Tell a socket that may be live from a missing one, or one that a killed process left. */
async function isListening(path) {
  if (!(await lstat(path).catch(() => null))) return false;
  const probe = connect(path);
  try {
    await once(probe, "connect");
    return true;
  } catch (error) {
    return error.code !== "ECONNREFUSED" && error.code !== "ENOENT";
  } finally {
    probe.destroy();
  }
}
