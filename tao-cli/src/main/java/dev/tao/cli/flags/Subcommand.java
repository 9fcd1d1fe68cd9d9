package dev.tao.cli.flags;

import java.io.PrintWriter;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Gives a command its output streams and its way to report wrong usage. */
@SuppressWarnings("NullAway.Init") // picocli sets the field.
public abstract class Subcommand {
    @Spec
    protected CommandSpec spec;

    protected PrintWriter out() {
        return spec.commandLine().getOut();
    }

    protected PrintWriter err() {
        return spec.commandLine().getErr();
    }

    /** Returns whether a flag is on the command line itself, and not in a variable or a file. */
    protected boolean isTyped(String flag) {
        return spec.commandLine().getParseResult().hasMatchedOption(flag);
    }

    protected ParameterException usageError(String message) {
        return new ParameterException(spec.commandLine(), message);
    }
}
