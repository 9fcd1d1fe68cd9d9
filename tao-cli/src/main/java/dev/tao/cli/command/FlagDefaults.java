package dev.tao.cli.command;

import dev.tao.schema.TaoException;
import dev.tao.schema.YamlNode;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.IDefaultValueProvider;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;

/** Where a flag that was not given comes from: its {@code TAO_*} variable, and else the {@code --config} file. */
public final class FlagDefaults implements IDefaultValueProvider {
    /** A forgotten variable must not be able to delete a type, or lose commits. */
    private static final Set<String> TYPED_ONLY = Set.of("--config", "--delete", "--without-mirror");

    private final CommandLine root;
    private final Map<String, String> environment;
    private final Supplier<Optional<Path>> configFlag;
    private final Map<Path, Map<String, YamlNode>> files = new HashMap<>();

    public FlagDefaults(CommandLine root, Map<String, String> environment, Supplier<Optional<Path>> configFlag) {
        this.root = root;
        this.environment = environment;
        this.configFlag = configFlag;
    }

    @Override
    public @Nullable String defaultValue(ArgSpec argument) {
        if (!(argument instanceof OptionSpec option) || !isSetting(option)) {
            return null;
        }
        String key = keyOf(option);
        try {
            Optional<YamlNode> inFile = configFlag
                    .get()
                    .or(() -> variable("config").map(Path::of))
                    .map(file -> files.computeIfAbsent(
                                    file, unread -> YamlNode.read(unread).entries(keysOf(root)))
                            .get(key));
            return variable(key)
                    .or(() ->
                            inFile.map(node -> String.join(option.splitRegex().equals(",") ? "," : " ", node.texts())))
                    .orElse(null);
        } catch (TaoException e) {
            throw new ParameterException(root, e.getMessage(), e);
        }
    }

    private Optional<String> variable(String key) {
        return Optional.ofNullable(
                        environment.get("TAO_" + key.toUpperCase(Locale.ROOT).replace('-', '_')))
                .filter(value -> !value.isBlank());
    }

    /** The keys of every command, so that one file can serve them all. */
    private static Set<String> keysOf(CommandLine command) {
        Set<String> keys = new TreeSet<>();
        command.getCommandSpec().options().stream()
                .filter(FlagDefaults::isSetting)
                .forEach(option -> keys.add(keyOf(option)));
        command.getSubcommands().values().forEach(subcommand -> keys.addAll(keysOf(subcommand)));
        return keys;
    }

    private static boolean isSetting(OptionSpec option) {
        return !option.usageHelp() && !option.versionHelp() && !TYPED_ONLY.contains(option.longestName());
    }

    private static String keyOf(OptionSpec option) {
        return option.longestName().substring("--".length());
    }
}
