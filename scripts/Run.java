import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Runs an agent on its sample program or on yours, on any system, from a build or from a release
 * archive. It needs JDK 11 or later.
 */
public class Run {
    /** Each agent, and the options that it needs for its sample. */
    static Map<String, String> agents(Path root) throws Exception {
        Map<String, String> agents = new LinkedHashMap<>();
        for (String line : Files.readAllLines(root.resolve("agents.txt"))) {
            if (line.matches("\\w.*"))
                agents.put(line.split(" ")[0], line.contains(" | ") ? line.split(" \\| ")[1] : "");
        }
        return agents;
    }

    /** This file. JDK 11 tells that only by the command line, where it follows the launcher. */
    static Path source() throws Exception {
        java.security.CodeSource code = Run.class.getProtectionDomain().getCodeSource();
        if (code != null && code.getLocation() != null)
            return Path.of(code.getLocation().toURI());
        return Path.of(System.getProperty("sun.java.command")
                           .replaceFirst("(?is)\\S+ (.*?Run\\.java).*", "$1"));
    }

    static Path first(String name, Path... candidates) {
        for (Path path : candidates) {
            if (Files.isRegularFile(path))
                return path.toAbsolutePath();
        }
        System.err.println(name + " is not built: there is no " + candidates[0]);
        System.exit(1);
        return null;
    }

    static Path library(String name, Path build, Path root) {
        String file =
            System.mapLibraryName(name.equals("elephantTracks") ? "ElephantTracks" : name);
        return first(name, build.resolve(name).resolve(file), root.resolve("lib").resolve(file),
            root.resolve("bin").resolve(file));
    }

    public static void main(String[] args) throws Exception {
        Path root = source().toRealPath().getParent().getParent();
        Path build = Path.of(System.getenv().getOrDefault("AGENTS_BUILD", root + "/build"));
        Map<String, String> agents = agents(root);
        String check = args.length > 0 && args[0].matches("--check(=.*)?") ? args[0] : null;
        if (check != null)
            args = Arrays.copyOfRange(args, 1, args.length);
        String[] agent = (args.length > 0 ? args[0] : "heapViewer").split("=", 2);
        String name = agent[0], options = agent.length > 1 ? agent[1] : "";
        if (!agents.containsKey(name)) {
            boolean asked = name.matches("-h|--help");
            (asked ? System.out : System.err)
                .println((asked ? "" : "There is no agent named " + name + ".\n")
                    + "Usage: java Run.java [--check[=OPTIONS]] AGENT[=OPTIONS] [JAVA_ARGUMENT...]\n"
                    + "--check loads jvmtiCheck, with those options, in front of the agent.\nAgents: "
                    + String.join(" ", agents.keySet()));
            System.exit(asked ? 0 : 2);
        }

        List<String> command =
            new ArrayList<>(Arrays.asList(args).subList(Math.min(1, args.length), args.length));
        if (command.stream().allMatch(
                argument -> argument.matches("-[XD].*"))) { // no program of the user's
            Path jar = first(name, build.resolve(name + "/sample.jar"),
                root.resolve("samples/" + name + ".jar"));
            command.addAll(List.of("-cp", jar.toString(), "Sample"));
            String needed = agents.get(name), key = needed.split("=")[0];
            if (!needed.isEmpty() && !options.matches("(?i)(.*,)? *(" + key + " *[=:]|standby).*"))
                options = needed + "," + options;
        }
        Path library = library(name, build, root);
        command.add(0, "-agentpath:" + library + (options.isEmpty() ? "" : "=" + options));
        if (check != null)
            command.add(
                0, check.replace("--check", "-agentpath:" + library("jvmtiCheck", build, root)));
        command.add(0, Path.of(System.getProperty("java.home"), "bin", "java").toString());
        System.exit(new ProcessBuilder(command).inheritIO().start().waitFor());
    }
}
