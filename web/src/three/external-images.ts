import { type FileLoader, LoadingManager } from "three";
import type { Image } from "../model.js";
import type { LoadImage } from "../reader/images.js";

/** Looks for images in `images/` in the artifact's folder, and then in each folder above it. */
export function imageFinder(
  folder: string,
  manager: LoadingManager,
  filesOf: (manager: LoadingManager) => FileLoader,
): LoadImage {
  // A miss on the way up is no error, so the caller's manager only rewrites the addresses.
  const files = filesOf(new LoadingManager().setURLModifier((url) => manager.resolveURL(url)));
  let folders = imageFolders(folder);
  let firstSearch: Promise<unknown> | undefined;

  async function search(image: Image): Promise<ArrayBuffer> {
    for (const candidate of folders) {
      const data = await files.loadAsync(candidate + image.fileName).catch(() => null);
      // Many servers answer every unknown address with their index page.
      if (data && typeof data !== "string" && data.byteLength === image.byte_count) {
        folders = [...new Set([candidate, ...folders])];
        return data;
      }
    }
    throw new Error(`no file of that name and size is in ${folders.join(" or ")}`);
  }

  // The others wait for the first image, and then ask where that was found.
  return (image) => {
    const found = firstSearch ? firstSearch.then(() => search(image)) : search(image);
    firstSearch ??= found;
    return found;
  };
}

function imageFolders(folder: string): string[] {
  const own = folder && !folder.endsWith("/") ? `${folder}/` : folder;
  const folders = new Set<string>();
  try {
    const page = globalThis.document?.baseURI ?? globalThis.location?.href;
    for (let url = new URL(`${own}images/`, page); !folders.has(url.href); url = new URL("../../images/", url)) {
      folders.add(url.href);
    }
  } catch {
    folders.add(`${own}images/`); // An address without folders, such as a blob's, or with no page to start from.
  }
  return [...folders];
}
