import { posix } from 'node:path';
import { foldersAbove, kindOf } from '../../domain/paths.ts';
import { unique } from '../../util/collections.ts';
import type { Revision } from './revision.ts';

const BUILD_FILE =
  /^(package\.json|tsconfig\.json|(vitest|jest|playwright)\.config\.\w+|go\.mod|Cargo\.toml|pyproject\.toml|setup\.(py|cfg)|conftest\.py|pom\.xml|build\.gradle(\.kts)?|Gemfile|composer\.json|CMakeLists\.txt|.+\.csproj)$/;

/** The files that say how some paths are built and tested, and with which versions. Nearest first. */
export function buildFilesFor(head: Revision, paths: readonly string[]): string[] {
  const folders = unique(paths.filter((path) => kindOf(path) === 'code').flatMap(foldersAbove));
  const depth = (path: string) => path.split('/').length;
  return folders
    .flatMap((folder) => head.pathsIn(folder))
    .filter((path) => BUILD_FILE.test(posix.basename(path)))
    .sort((a, b) => depth(b) - depth(a));
}
