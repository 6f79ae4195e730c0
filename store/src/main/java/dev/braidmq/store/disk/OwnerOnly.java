package dev.braidmq.store.disk;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.AclEntry;
import java.nio.file.attribute.AclEntryFlag;
import java.nio.file.attribute.AclEntryPermission;
import java.nio.file.attribute.AclEntryType;
import java.nio.file.attribute.AclFileAttributeView;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.nio.file.attribute.UserPrincipalNotFoundException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Makes files and folders that only their owner can reach, whatever the umask. On Windows a new
 * folder gets an access list to that effect, which its files inherit.
 */
public final class OwnerOnly {
    private static final Set<PosixFilePermission> OWNERS = Set.copyOf(PosixFilePermissions.fromString("rwx------"));

    private OwnerOnly() {}

    /** Opens a file, which gets the mode 0600 if this makes it. */
    public static FileChannel open(Path file, OpenOption... options) throws IOException {
        return FileChannel.open(file, Set.of(options), modeFor(file, "rw-------"));
    }

    /** Makes a folder with the mode 0700, unless it is there. Its parent must be. */
    public static void createFolder(Path folder) throws IOException {
        boolean isNew = !Files.isDirectory(folder);
        Files.createDirectories(folder, modeFor(folder, "rwx------"));
        if (isNew && !hasModes(folder) && Files.getFileStore(folder).supportsFileAttributeView("acl")) {
            grantOnlyToOwner(folder);
        }
    }

    /** What an elevated process makes belongs to the group of administrators, so its user is named too. */
    private static void grantOnlyToOwner(Path folder) throws IOException {
        Set<UserPrincipal> users = new LinkedHashSet<>(List.of(Files.getOwner(folder)));
        try {
            users.add(folder.getFileSystem()
                    .getUserPrincipalLookupService()
                    .lookupPrincipalByName(System.getProperty("user.name")));
        } catch (UserPrincipalNotFoundException serviceAccount) {
            // It has no such name, and is the owner.
        }
        Files.getFileAttributeView(folder, AclFileAttributeView.class)
                .setAcl(users.stream()
                        .map(user -> AclEntry.newBuilder()
                                .setType(AclEntryType.ALLOW)
                                .setPrincipal(user)
                                .setPermissions(AclEntryPermission.values())
                                .setFlags(AclEntryFlag.FILE_INHERIT, AclEntryFlag.DIRECTORY_INHERIT)
                                .build())
                        .toList());
    }

    /**
     * Takes all rights away from the group and from others, and follows no link. It returns false if they keep any:
     * only the owner may change a mode, and some file systems have one mode for all files.
     */
    public static boolean restrict(Path path) throws IOException {
        if (!hasModes(path)) {
            return true;
        }
        try {
            PosixFileAttributes found =
                    Files.readAttributes(path, PosixFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
            Set<PosixFilePermission> kept = new HashSet<>(found.permissions());
            if (found.isSymbolicLink() || !kept.retainAll(OWNERS)) {
                return true;
            }
            return isRestricted(Files.setPosixFilePermissions(path, kept));
        } catch (NoSuchFileException gone) {
            return true;
        } catch (FileSystemException refused) {
            return false;
        }
    }

    /** Whether the mode leaves nothing to restrict. */
    public static boolean isRestricted(Path path) throws IOException {
        return !hasModes(path) || OWNERS.containsAll(Files.getPosixFilePermissions(path));
    }

    /** Restricts a file, or a folder and all within it, and returns what others can still reach. */
    public static List<Path> restrictAll(Path top) throws IOException {
        List<Path> exposed = new ArrayList<>();
        Files.walkFileTree(top, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) throws IOException {
                return visitFile(folder, attributes);
            }

            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
                if (!restrict(file)) {
                    exposed.add(file);
                }
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException cause) throws IOException {
                return cause instanceof NoSuchFileException
                        ? FileVisitResult.CONTINUE
                        : super.visitFileFailed(file, cause);
            }
        });
        return exposed;
    }

    private static FileAttribute<?>[] modeFor(Path path, String mode) {
        return hasModes(path)
                ? new FileAttribute<?>[] {PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(mode))}
                : new FileAttribute<?>[0];
    }

    private static boolean hasModes(Path path) {
        return path.getFileSystem().supportedFileAttributeViews().contains("posix");
    }
}
