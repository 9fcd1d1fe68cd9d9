package dev.tao.cli.command;

import dev.tao.protocol.net.Authorities;
import dev.tao.protocol.net.Tokens;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.Blob;
import dev.tao.system.fuzz.Parsing;
import dev.tao.system.fuzz.Target;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;

/** A file, as {@code --config}, as tokens and as authorities. A variable must win over the first, a token must fit in a
 * header, and no key may be taken along with the certificates. */
public final class ConfigFilesTarget implements Target {
    private static final OptionSpec DATABASES =
            OptionSpec.builder("--db").type(List.class).splitRegex(",").build();

    private final CommandLine command = new CommandLine(CommandSpec.create()
            .addOption(DATABASES)
            .addOption(OptionSpec.builder("--cache").type(String.class).build()));
    private final Path file;

    public ConfigFilesTarget() {
        try {
            file = Files.createTempFile("tao-config", ".yaml");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        file.toFile().deleteOnExit();
    }

    @Override
    public List<Blob> seeds() {
        return Stream.of(
                        "db: [a, 'b c', \"\\u00e9\"]\ncache: 4g\n",
                        "%YAML 1.2\n---\ncache: &x !!str >-\n  1m\ndb:\n  - *x\n",
                        "\ufeff# tokens\r\n\r\n abc-DEF_1 \nxyz\n",
                        "-----BEGIN PRIVATE KEY-----\nAQI=\n-----END PRIVATE KEY-----\n-----BEGIN CERTIFICATE-----\nAQI=\n-----END CERTIFICATE-----\n")
                .map(Blob::utf8)
                .toList();
    }

    @Override
    public int everydayInputs() {
        return 200;
    }

    @Override
    public boolean check(byte[] input) {
        try {
            Files.write(file, input);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Optional<List<String>> tokens =
                Parsing.attempt(Parsing.Budget.TEXT, input.length, TaoException.class, () -> Tokens.read(file));
        tokens.ifPresent(all -> Parsing.require(
                String.join("", all).chars().allMatch(c -> c > ' ' && c < 127 && c != ','),
                "it took the tokens %s",
                all));
        Optional<Optional<String>> databases =
                Parsing.attempt(Parsing.Budget.TEXT, input.length, ParameterException.class, () -> databases(Map.of()));
        databases.ifPresent(found -> Parsing.same(Optional.of("other"), databases(Map.of("TAO_DB", "other"))));
        Optional<String> authorities =
                Parsing.attempt(Parsing.Budget.TEXT, input.length, TaoException.class, () -> Authorities.read(file));
        authorities.ifPresent(pem -> Parsing.require(!pem.contains("KEY-----"), "it took a key: %s", pem));
        return authorities.isPresent() || tokens.isPresent() || databases.isPresent();
    }

    private Optional<String> databases(Map<String, String> environment) {
        return Optional.ofNullable(
                new FlagDefaults(command, environment, () -> Optional.of(file)).defaultValue(DATABASES));
    }
}
