import { S3Client, type S3ServiceException } from "@aws-sdk/client-s3";
import { PigeonholeError } from "../errors.ts";
import { type Attempt, Hiccup, mayPass, type Patience, persist } from "./remote.ts";

/** A wave of reads should not queue for connections. */
const SOCKETS = 256;

/** A store's final answer that it did not do what was asked. */
export class Refusal extends PigeonholeError {
  /** S3's code, such as `NoSuchKey`. */
  readonly reason: string;
  readonly status: number | undefined;

  constructor(message: string, reason: string, status?: number) {
    super(reason === "NoSuchBucket" ? "not-found" : "storage", message);
    this.reason = reason;
    this.status = status;
  }
}

/** The connection to one prefix of a bucket. */
export interface Bucket {
  location: string;
  name: string;
  /** Empty, or ends with a slash. */
  prefix: string;
  client: S3Client;
  /** Runs one request, with retries, on the file `name`. */
  call<T>(
    verb: string,
    name: string,
    request: (object: { Bucket: string; Key: string }, attempt: Attempt) => Promise<T>,
    sentBytes?: number,
  ): Promise<T>;
}

export async function connect(address: string, patience: Patience): Promise<Bucket> {
  // Not a URL: a key may hold any character, and is not percent-encoded.
  const parts = /^s3a?:\/\/([\w.-]+)(?:\/+(.*?))?\/*$/is.exec(address);
  if (!parts || /\?.*=/.test(address)) {
    throw new PigeonholeError(
      "usage",
      "An S3 location is s3://bucket/prefix, with no password or query. Credentials come from the usual AWS settings.",
    );
  }
  const [, name, path] = parts;
  const prefix = path ? `${path}/` : "";
  const location = path ? `s3://${name}/${path}` : `s3://${name}`;
  const client = await createClient();
  const bucket: Bucket = {
    location,
    name,
    prefix,
    client,
    call(verb, file, request, sentBytes) {
      const action = `${verb} ${location}/${file}`;
      const once = (attempt: Attempt) =>
        request({ Bucket: name, Key: prefix + file }, attempt).catch((error) => {
          throw explain(error, action, bucket);
        });
      return persist(action, patience, once, sentBytes);
    },
  };
  return bucket;
}

async function createClient(): Promise<S3Client> {
  // The SDK warns that its later releases will drop Node 20. The release that we depend on has not.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";
  const { config } = new S3Client({});
  const agent = { keepAlive: true, maxSockets: SOCKETS };
  const ignore = () => {};
  return new S3Client({
    // S3 redirects to the bucket's own region, and most other stores have none.
    region: await config.region().catch(() => "us-east-1"),
    followRegionRedirects: true,
    forcePathStyle: (await config.serviceConfiguredEndpoint?.()) !== undefined,
    // Retries are ours, since they must cover the body too, and a commit must know whether a write was sent twice.
    maxAttempts: 1,
    // Many stores reject the SDK's optional checksums. The signature covers every body, and files carry their own.
    requestChecksumCalculation: "WHEN_REQUIRED",
    responseChecksumValidation: "WHEN_REQUIRED",
    // Not every store or proxy answers `Expect: 100-continue`, and waiting for it costs a round trip.
    expectContinueHeader: false,
    requestHandler: {
      httpAgent: agent,
      httpsAgent: agent,
      logger: { debug: ignore, info: ignore, warn: ignore, error: ignore },
    },
  });
}

const PASSING = new Set(["RequestTimeout", "IncompleteBody", "RequestTimeTooSkewed"]);
const BAD_CREDENTIALS = new Set(["InvalidAccessKeyId", "SignatureDoesNotMatch", "ExpiredToken", "InvalidToken"]);

/** Keeps nothing of the SDK's error but its code and status: the rest can hold the access key and the signed request. */
function explain(error: S3ServiceException, action: string, bucket: Bucket): Error {
  const reason = /^\w{1,60}$/.test(error.name) ? error.name : "Unknown";
  const status = error.$metadata?.httpStatusCode;
  const refusal = (cause: string) => new Refusal(`Cannot ${action}: ${cause}`, reason, status);
  if (/^(Credentials|Token)ProviderError$/.test(reason)) {
    return refusal(
      "no usable AWS credentials were found. Set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or " +
        "sign in again. A public bucket can be read without any at its https:// address.",
    );
  }
  if (reason === "EndpointError" || (error as { code?: string }).code === "ERR_INVALID_URL") {
    return refusal("the endpoint or region is not valid. Check AWS_ENDPOINT_URL and AWS_REGION.");
  }
  if (status === undefined) return error;
  const answer = `the store answered ${status} ${reason}`;
  // Completing an upload can fail after the store has sent 200. A skewed clock is corrected by the next attempt.
  if (status < 300 || status === 409 || mayPass(status) || PASSING.has(reason)) return new Hiccup(answer);
  if (reason === "NoSuchBucket") {
    return refusal(`the bucket "${bucket.name}" does not exist. Create it, or check its name and AWS_ENDPOINT_URL.`);
  }
  if (BAD_CREDENTIALS.has(reason)) {
    return refusal(`access is denied, because the credentials are wrong or have expired (${reason}). Renew them.`);
  }
  if (status === 401 || status === 403) {
    return refusal(
      `access is denied (${reason}). Reading needs s3:GetObject; writing also needs s3:ListBucket, s3:PutObject ` +
        "and s3:DeleteObject. Without s3:ListBucket, a missing file is reported in this way too.",
    );
  }
  return refusal(`${answer}.`);
}

export function refused(error: unknown, reason: string | number): boolean {
  return error instanceof Refusal && (error.reason === reason || error.status === reason);
}
