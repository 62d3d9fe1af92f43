export interface ClipboardService {
  /** Keeps the image that is on the clipboard, or finds the files that are, and gives the text that attaches them. */
  mention(): Promise<string>;
}
