package dev.tao.cli.importer;

import dev.tao.schema.Schema;
import dev.tao.schema.Type;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The flags that say what is done with the rows, and how fast. */
final class WriteOptions {
    private static final double SETTLE_SECONDS_MAX = 86_400;

    @Option(names = "--verify", description = "Write nothing, and list the rows that are missing or different.")
    boolean verify;

    @Option(names = "--extra", description = "With --verify: also list the stored rows that the source lacks.")
    boolean extra;

    @Option(
            names = "--settle",
            paramLabel = "SECONDS",
            description = "With --verify and --jdbc: how far apart the two writes of a dual write may be (default: 2).")
    double settleSeconds = 2;

    @Option(
            names = "--overwrite",
            description = "Write the rows as ordinary writes, which replace or revive whatever is stored.")
    boolean overwrite;

    @Option(
            names = "--merge",
            description = "Set only the source's columns, in the rows that exist, as ordinary writes.")
    boolean merge;

    @Option(
            names = "--if-version",
            description = "With --merge or --overwrite: skip the rows that are no longer at the source's version.")
    boolean ifVersion;

    @Option(
            names = "--replace-imported",
            description = "Also replace edges that another import gave a later time. What the application wrote stays.")
    boolean replaceImported;

    @Option(
            names = "--allow-repeats",
            description = "Rows for one object or pair are meant to differ, in this source or between imports.")
    boolean allowRepeats;

    @Option(names = "--rate", paramLabel = "N", description = "Write, or verify, at most N rows a second.")
    double rate = Double.POSITIVE_INFINITY;

    ImportTarget targetOf(Schema schema, Type type) {
        ImportTarget.Mode mode =
                merge ? ImportTarget.Mode.MERGE : overwrite ? ImportTarget.Mode.OVERWRITE : ImportTarget.Mode.IMPORT;
        return new ImportTarget(schema, type, mode, ifVersion);
    }

    void check(CommandLine command) {
        if (verify && overwrite) {
            throw new ParameterException(command, "--verify writes nothing, so it does not go with --overwrite");
        }
        if (replaceImported && (verify || overwrite)) {
            throw new ParameterException(command, "--replace-imported goes with neither --verify nor --overwrite");
        }
        if (merge && (overwrite || replaceImported)) {
            throw new ParameterException(
                    command,
                    "--merge sets some columns, so it goes with neither --overwrite nor --replace-imported, which set all");
        }
        if (ifVersion && verify) {
            throw new ParameterException(
                    command, "a write changes its row's version, so --verify does not go with --if-version");
        }
        if (ifVersion && !merge && !overwrite) {
            throw new ParameterException(command, "--if-version needs --merge or --overwrite");
        }
        if (extra && !verify) {
            throw new ParameterException(command, "--extra needs --verify");
        }
        if (Double.isNaN(rate) || rate <= 0) {
            throw new ParameterException(command, "--rate must be a number of rows a second above 0");
        }
        if (!(settleSeconds >= 0 && settleSeconds <= SETTLE_SECONDS_MAX)) {
            throw new ParameterException(command, "--settle must be a number of seconds, from 0 to a day");
        }
    }
}
