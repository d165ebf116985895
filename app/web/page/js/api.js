// The server's HTTP API, as openapi.json describes it.
import { $, storage } from "./dom.js";

export const UNREACHABLE = 0, CONFLICT = 409, GONE = 410;

const COVER_SIDE = 320;

// Unlike a cookie, this storage is not shared with the machine's other ports.
const kept = storage("localStorage"), given = new URLSearchParams(location.search).get("token");
if (given) kept.token = given;

class ApiError extends Error {
  constructor(message, code) {
    super(message);
    this.code = code;
  }
}

/** What /api/status said last. */
export const server = {};

/** A parameter that is false or undefined is left out, and an array repeats. */
export function url(path, parameters = {}) {
  const query = new URLSearchParams();
  for (const [key, values] of Object.entries({ ...parameters, token: kept.token }))
    for (const value of [values].flat())
      if (value !== undefined && value !== false) query.append(key, value);
  return `api/${path}?${query}`;
}

/** Gives the answer's JSON, or a Blob if it is a picture. */
export async function call(method, path, parameters, body) {
  const response = await fetch(url(path, parameters), { method, body }).catch(() => null);
  $("#offline").hidden = Boolean(response);
  if (!response) throw new ApiError("the server does not answer", UNREACHABLE);
  const isJson = response.headers.get("Content-Type") === "application/json";
  const answer = await (isJson ? response.json() : response.blob());
  if (!response.ok) throw new ApiError(answer.error ?? response.statusText, response.status);
  return answer;
}

export const get = (path, parameters) => call("GET", path, parameters);
export const post = (path, parameters, body) => call("POST", path, parameters, body);

export async function readStatus() {
  Object.assign(server, await get("status"));
}

/** A page keeps a picture for as long as its URL stays the same, so each listing changes the URLs. */
let listings = 0;

export async function listObjects(flat) {
  listings++;
  return (await get("list", { flat })).results;
}

export const coverUrl = (object, flat) => url("cover", { object, flat, side: COVER_SIDE, version: listings });

/** The files as a request's body. A browser would not show the server's own refusal of a big one. */
export function form(files) {
  const megabytes = (bytes) => `${Number((bytes / 1e6).toFixed(1))} MB`;
  const size = files.reduce((sum, file) => sum + file.size, 0);
  if (size > server.upload_limit)
    throw new Error(`that is ${megabytes(size)}, and the server takes ${megabytes(server.upload_limit)} ` +
      "at a time; send less, or start it with --max-upload");
  const body = new FormData();
  for (const file of files) body.append("file", file);
  return body;
}
