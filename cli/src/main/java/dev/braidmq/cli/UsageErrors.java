package dev.braidmq.cli;

import dev.braidmq.broker.config.Spelling;
import java.util.List;
import picocli.CommandLine.MissingParameterException;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.TypeConversionException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Words a mistake on the command line. Picocli's own messages quote the arguments, and one may be a password. */
final class UsageErrors {
    private UsageErrors() {}

    static String describe(ParameterException e, String[] args) {
        CommandSpec command = e.getCommandLine().getCommandSpec();
        String seeHelp = "see " + command.qualifiedName() + " --help";
        if (e instanceof UnmatchedArgumentException unmatched
                && !unmatched.getUnmatched().isEmpty()) {
            return unknown(unmatched.getUnmatched().get(0), List.of(args), command, seeHelp);
        }
        if (e instanceof MissingParameterException missing
                && missing.getMissing().get(0) instanceof OptionSpec option) {
            String flag = option.longestName();
            return "flag " + flag + " has no value; write " + flag + "=" + option.paramLabel();
        }
        if (command.parent() == null && args.length == 0) {
            return "no command was given; run braid serve to start the broker, or " + seeHelp;
        }
        if (e.getCause() instanceof TypeConversionException invalid) {
            return (e.getArgSpec() instanceof OptionSpec option ? "flag " + option.longestName() + ": " : "")
                    + invalid.getMessage();
        }
        return e.getMessage() + "; " + seeHelp;
    }

    private static String unknown(String argument, List<String> args, CommandSpec command, String seeHelp) {
        String name = argument.replaceFirst("(?s)[=:\\s].*", "");
        if (name.startsWith("--")) {
            return "flag " + name + " is unknown to " + command.qualifiedName() + "; "
                    + Spelling.advice(name, command.optionsMap().keySet(), seeHelp);
        }
        if (!command.subcommands().isEmpty()) {
            return name + " is not a command"
                    + (command.parent() == null ? "; " : " of " + command.qualifiedName() + "; ")
                    + Spelling.advice(name, command.subcommands().keySet(), seeHelp);
        }
        return "argument " + (args.lastIndexOf(argument) + 1)
                + " is unexpected; start a flag with --, quote a value that has spaces, or " + seeHelp;
    }
}
