/**
 * What other features may use of the browser's profile. To act in a page they nest a call of the `browser` tool, so that
 * its approvals hold.
 */
export interface BrowserSession {
  /**
   * The `Cookie` header that the profile would send to `url`, or nothing. It starts no browser. The caller has had the
   * host approved, asks anew after each redirect, and keeps the value from the model and from scripts.
   */
  cookieHeader(url: URL): Promise<string | undefined>;
  /** `text`, such as a response, without the values of the profile's cookies. */
  withoutCookies(text: string): Promise<string>;
}
