// What git holds in place of content that is kept elsewhere.
import { extensionOf, isNamedAsMedia } from '../../domain/paths.ts';
import { type Entry, MODES } from '../../infra/git/tree.ts';

const MAX_POINTER_CHARACTERS = 1024;

const POINTERS: [name: string, pattern: RegExp][] = [
  ['Git LFS', /^\s*version https?:\/\/(git-lfs\.github\.com|hawser\.github\.com|git-media\.io)\//],
  ['git-annex', /^(\S*\.git)?\/annex\/objects\//],
  ['git-fat', /^#\$# git-fat /],
];

/** Formats, beside the usual media, that are kept outside git for their size. Any other name may be code. */
const BULK_FORMATS = new Set(
  `tif tiff psd psb ai eps svg heic exr hdr tga dds icns xcf raw dng sketch fig mov avi mkv webm m4a m4v mpg mpeg ogg flac
  aac aif aiff eot ttc fbx obj glb gltf blend stl ply usdz uasset umap unitypackage 7z rar bz2 xz zst tgz iso img dmg
  msi deb rpm apk aab aar war whl nupkg dylib lib pdb doc docx xls xlsx ppt pptx odt ods odp epub csv tsv jsonl ndjson
  log parquet arrow feather avro orc h5 hdf5 nc npy npz mat rds rdata pkl pickle joblib pt pth ckpt safetensors onnx
  gguf tflite pb keras sqlite3`.split(/\s+/),
);

/** The name of the tool whose pointer this is, if it is one. */
export function pointerKind({ path, mode }: Entry, text: string): string | undefined {
  if (mode === MODES.submodule) return 'submodule';
  if (extensionOf(path) === 'dvc' && /^outs:/m.test(text)) return 'DVC';
  return text.length <= MAX_POINTER_CHARACTERS ? POINTERS.find(([, pattern]) => pattern.test(text))?.[0] : undefined;
}

/** Whether a pointer's name says that it stands for something that no reviewer would read. */
export function pointsToBulk({ path, mode }: Entry): boolean {
  const name = path.replace(/\.dvc$/i, '');
  return mode !== MODES.submodule && (isNamedAsMedia(name) || BULK_FORMATS.has(extensionOf(name)));
}
