import com.sun.tools.attach.AgentInitializationException;
import com.sun.tools.attach.AgentLoadException;
import com.sun.tools.attach.AttachNotSupportedException;
import com.sun.tools.attach.VirtualMachine;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * The attach command for any system: starts an agent in a running JVM, shows what it says here, and
 * exits with its status. It needs JDK 11 or later, and the JVM may be any from 8 on.
 */
public class Attach {
    static final String USAGE = String.join("\n", "Usage: java Attach.java PID AGENT [OPTIONS]", "",
        "  1234 heapViewer max=10        one report",
        "  1234 mtrace duration=30s      wait, and show the report; Ctrl-C ends it early",
        "  1234 mtrace                   start, and leave it running",
        "  1234 mtrace stop              show its report, and stop it",
        "  1234 mtrace help              the agent's options", "",
        "AGENT is a name or the path of a library. Exit status: 0 done, 1 failed, 2 bad usage.");
    static final long LOCKED_BYTE = 1L << 62; // as in agent_util/os/windows_files.c
    static final CompletableFuture<Integer> result = new CompletableFuture<>();

    static class Failure extends Exception {
        private static final long serialVersionUID = 1;

        Failure(String message) {
            super(message);
        }
    }

    final String pid;
    final Path library;
    volatile boolean isInterrupted;
    Path terminal; // the directory of files that the agent answers through

    Attach(String pid, Path library) {
        this.pid = pid;
        this.library = library;
    }

    /** This file. JDK 11 tells that only by the command line, where it follows the launcher. */
    static Path source() throws Exception {
        java.security.CodeSource code = Attach.class.getProtectionDomain().getCodeSource();
        if (code != null && code.getLocation() != null)
            return Path.of(code.getLocation().toURI());
        return Path.of(System.getProperty("sun.java.command")
                           .replaceFirst("(?is)\\S+ (.*?Attach\\.java).*", "$1"));
    }

    /** A path, then the build, then a release archive. */
    static Path findLibrary(String name) throws Exception {
        Path root = source().toRealPath().getParent().getParent();
        Path build = Path.of(System.getenv().getOrDefault("AGENTS_BUILD", root + "/build"));
        String file = System.mapLibraryName(name);
        for (String candidate : List.of(name, build + "/" + name + "/" + file,
                 root + "/lib/" + file, root + "/bin/" + file)) {
            if (candidate.matches("(?i).*\\.(so|dll|dylib)") && new File(candidate).isFile())
                return Path.of(candidate).toRealPath();
        }
        throw new Failure("no agent named " + name + ": check the spelling, and that it is built");
    }

    /** But on Windows, attaching begins with SIGQUIT, which would kill what is no JVM. */
    ProcessHandle findTarget() throws Failure {
        ProcessHandle process = ProcessHandle.of(Long.parseLong(pid))
                                    .orElseThrow(() -> new Failure("no process " + pid));
        if (File.separatorChar == '/'
            && VirtualMachine.list().stream().noneMatch(vm -> vm.id().equals(pid)))
            throw new Failure("process " + pid + " is not among the JVMs that jps lists");
        return process;
    }

    void makeTerminal() throws IOException {
        // Not createTempDirectory, whose random numbers are seeded by a search of the network
        // adapters. This fails if the name is taken.
        terminal =
            Path.of(System.getProperty("java.io.tmpdir"))
                .toRealPath()
                .resolve("attach." + ProcessHandle.current().pid() + "." + System.nanoTime());
        if (File.separatorChar == '/')
            Files.createDirectory(terminal,
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        else // there, the temporary directory is the user's own
            Files.createDirectory(terminal);
        for (String name : List.of("out", "err", "status"))
            Files.createFile(terminal.resolve(name));
        Path here = Path.of("").toAbsolutePath();
        if (File.separatorChar == '/')
            Files.createSymbolicLink(terminal.resolve("cwd"), here);
        else // on Windows, a link takes a privilege
            Files.writeString(terminal.resolve("cwd"), here.toString());
    }

    void removeTerminal() {
        for (String name : List.of("out", "err", "status", "cwd", ""))
            terminal.resolve(name).toFile().delete();
    }

    /** Returns what to say if the agent leaves no status. */
    String load(String options) {
        try {
            VirtualMachine vm = VirtualMachine.attach(pid);
            try {
                vm.loadAgentPath(library.toString(), options);
            } finally {
                vm.detach();
            }
            return "it is not built on agent_util";
        } catch (AgentInitializationException | AgentLoadException | AttachNotSupportedException
            | IOException e) {
            return e.getMessage();
        }
    }

    /**
     * At any exit, as by Ctrl-C. The agent sees the status file go, and cuts a long start short.
     */
    void end() {
        isInterrupted = true;
        terminal.resolve("status").toFile().delete();
        int status = result.completeOnTimeout(-1, 30, TimeUnit.SECONDS).join();
        if (status < 0)
            System.err.println("attach: interrupted, and JVM " + pid + " does not answer");
        removeTerminal();
        Runtime.getRuntime().halt(Math.abs(status));
    }

    /** Shows the agent's output for as long as it holds its lock on the file. */
    void follow(FileChannel out, InputStream err, CompletableFuture<String> loading)
        throws Exception {
        for (boolean isLast = false, isStopping = false; !isLast;) {
            Thread.sleep(50);
            isLast = loading.isDone() && out.tryLock(LOCKED_BYTE, 1, true) != null;
            err.transferTo(System.err);
            Channels.newInputStream(out).transferTo(System.out);
            if (isInterrupted && loading.isDone() && !isLast && !isStopping) {
                isStopping = true;
                CompletableFuture.runAsync(() -> load("stop"));
            }
        }
    }

    int run(String options) throws Exception {
        ProcessHandle process = findTarget();
        makeTerminal();
        Runtime.getRuntime().addShutdownHook(new Thread(this::end));
        String all = "terminal=" + terminal + "," + options;
        if (all.getBytes(StandardCharsets.UTF_8).length > 1000)
            throw new Failure("the JVM takes at most 1000 bytes of options");
        try (FileChannel out = FileChannel.open(terminal.resolve("out"));
             InputStream err = Files.newInputStream(terminal.resolve("err"));
             InputStream status = Files.newInputStream(terminal.resolve("status"))) {
            CompletableFuture<String> loading = CompletableFuture.supplyAsync(() -> load(all));
            follow(out, err, loading);
            int digit = status.read();
            if (digit >= 0)
                return digit - '0';
            if (!process.isAlive())
                throw new Failure("JVM " + pid + " ended before the agent finished");
            throw new Failure(
                "JVM " + pid + " gave no answer from " + library + ": " + loading.join());
        }
    }

    public static void main(String[] args) throws Exception {
        if (args.length == 1 && args[0].matches("-h|--help")) {
            System.out.println(USAGE);
            return;
        }
        if (args.length < 2 || !args[0].matches("[0-9]{1,10}")) {
            System.err.println(args.length < 2
                    ? USAGE
                    : "attach: " + args[0] + " is not a process id (jps lists the JVMs)");
            System.exit(2);
        }
        String name = args[1], options = String.join(",", Arrays.copyOfRange(args, 2, args.length));
        if (name.contains("=") && !new File(name).isFile()) { // as in -agentlib:
            options = name.split("=", 2)[1] + "," + options;
            name = name.split("=", 2)[0];
        }
        try {
            result.complete(new Attach(args[0], findLibrary(name)).run(options));
        } catch (Failure | IOException e) {
            System.err.println("attach: " + (e instanceof Failure ? e.getMessage() : e));
        } finally {
            result.complete(1);
        }
        System.exit(result.join());
    }
}
