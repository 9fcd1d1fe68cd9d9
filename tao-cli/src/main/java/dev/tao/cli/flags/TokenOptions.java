package dev.tao.cli.flags;

import dev.tao.client.access.Access;
import dev.tao.protocol.net.Tokens;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParseResult;

/** Tokens, under the same flags on a node and in a command, so that one file of settings serves both. */
public final class TokenOptions {
    @Option(
            names = "--token",
            paramLabel = "TOKEN",
            split = ",",
            hideParamSyntax = true,
            showDefaultValue = Visibility.NEVER,
            description = "A token. A node takes each that it is given from applications; a command shows the first.")
    private List<String> application = new ArrayList<>();

    @Option(
            names = "--admin-token",
            paramLabel = "TOKEN",
            split = ",",
            hideParamSyntax = true,
            showDefaultValue = Visibility.NEVER,
            description = "The same, for a token that may also change the schema, repair and move.")
    private List<String> admin = new ArrayList<>();

    @Option(
            names = "--read-token",
            paramLabel = "TOKEN",
            split = ",",
            hideParamSyntax = true,
            showDefaultValue = Visibility.NEVER,
            description = "The same, for a token that may only read.")
    private List<String> read = new ArrayList<>();

    @Option(
            names = "--token-file",
            paramLabel = "FILE",
            description = "Tokens, one on each line. Changes need no restart.")
    private @Nullable Path applicationFile;

    @Option(names = "--admin-token-file", paramLabel = "FILE", description = "The same, for admin tokens.")
    private @Nullable Path adminFile;

    @Option(names = "--read-token-file", paramLabel = "FILE", description = "The same, for read tokens.")
    private @Nullable Path readFile;

    public List<String> read() {
        return checked(read, "--read-token");
    }

    public @Nullable Path readFile() {
        return readFile;
    }

    public List<String> application() {
        return checked(application, "--token");
    }

    public List<String> admin() {
        return checked(admin, "--admin-token");
    }

    public @Nullable Path applicationFile() {
        return applicationFile;
    }

    public @Nullable Path adminFile() {
        return adminFile;
    }

    /**
     * Picks the token that a command presents: one on the command line before one from the settings, and then the
     * one that may do the most.
     */
    Access toAccess(ParseResult typed) {
        Map<String, Optional<Access>> byFlag = new LinkedHashMap<>();
        byFlag.put("--admin-token", firstOf(admin()));
        byFlag.put("--admin-token-file", inFile(adminFile));
        byFlag.put("--token", firstOf(application()));
        byFlag.put("--token-file", inFile(applicationFile));
        byFlag.put("--read-token", firstOf(read()));
        byFlag.put("--read-token-file", inFile(readFile));
        return byFlag.entrySet().stream()
                .sorted(Comparator.comparing(flag -> !typed.hasMatchedOption(flag.getKey())))
                .flatMap(flag -> flag.getValue().stream())
                .findFirst()
                .orElse(Access.NONE);
    }

    private static Optional<Access> firstOf(List<String> tokens) {
        return tokens.stream().findFirst().map(Access.NONE::withToken);
    }

    private static Optional<Access> inFile(@Nullable Path file) {
        return Optional.ofNullable(file).map(Access.NONE::withTokenFile);
    }

    private static List<String> checked(List<String> tokens, String flag) {
        return tokens.stream().map(token -> Tokens.checked(token.strip(), flag)).toList();
    }
}
