package dev.tao.cli.draft;

import dev.tao.cli.source.SourceTable;
import dev.tao.cli.source.SourceTable.Column;
import java.util.Set;
import java.util.regex.Pattern;

/** Tells by its name whether a column or a table may hold secrets. Whoever can read tao would see them, so in doubt it says yes. */
final class Secrets {
    /** These count inside a longer word too, as in {@code smtppassword}. */
    private static final String PARTS =
            "passw|pswd|passphrase|passcode|secret(?!ar)|token|credential|cookie|encrypt|cipher|sessionid|webhook|(api|priv|private|access|act|auth|license|master|signing|pass|ssl|ssh|tls)key";

    private static final String NUMBERS = "(card|cc|social_?security)_?(number|num|no)";
    private static final String WORDS =
            "pass|pwd?|salt|hash|hashed|digest|crypted|nonce|[th]?otp|mfa|2fa|tfa|two_?factor|session|sid|key|psk|pin|jwt|bearer|auth|authorization|oauth|hmac|seed|mnemonic|dsn|cvv|cvc|ssn|iban|"
                    + NUMBERS + "|credit_card|connection_string|security_answer|snmp_community|headers";
    private static final String CODES =
            "(recovery|backup|scratch|reset|activation|verification|verify|confirm|confirmation|invite|invitation|access|login|security|unlock|sms|[th]?otp|two_?factor|mfa|2fa|auth|pin)_?code";
    private static final Pattern IN_TEXT = Pattern.compile(
            PARTS + "|(^|_)(" + WORDS + "|" + CODES + ")(e?s)?[0-9]*(_|$)|(hash|salt|pwd|(?<!by|com)pass)$");

    /** A number is a secret only if the name ends so, which leaves {@code token_count}. */
    private static final Pattern IN_NUMBER = Pattern.compile(
            "(^|_)(password|passcode|secret|token|salt|nonce|[th]?otp|pin|cvv|cvc|ssn|" + NUMBERS + "|" + CODES + ")$");

    private static final Pattern ABOUT_A_SECRET = Pattern.compile(
            "_(type|algo|algorithm|method|protocol|name|at|expires|expiry|timestamp)$|(^|_)(sort|cache|foreign|primary|meta)_?key$");

    private static final Pattern SECRET_TABLE =
            Pattern.compile("(password|secret|token|credential|session|nonce|(^|_)(key|[th]?otp|mfa|2fa)|two_?factor|"
                    + CODES + ")$|password_(reset|histor)|(^|_)o?auth(orization)?[0-9]?_.*(code|grant)$");

    /** What is secret in these is the row's code or value, whose own name says nothing. */
    private static final Pattern TABLE_OF_CODES =
            Pattern.compile("invit|verif|confirm|activation|reset|recovery|auth|mfa|otp");

    private static final Pattern TABLE_OF_SETTINGS =
            Pattern.compile("(setting|config|configuration|option|keystore|macro|param|parameter|variable|env)$");

    /** Applications keep anything in these, such as a user's OTP secret. */
    private static final Pattern BAG_OF_SETTINGS = Pattern.compile("(.*_)?(settings|preferences|config|configuration)");

    private Secrets() {}

    static boolean fill(SourceTable table) {
        return SECRET_TABLE.matcher(subjectOf(table)).find();
    }

    static boolean mayBeIn(SourceTable table, Column column) {
        String name = Words.snakeCase(column.name());
        if (column.isDate()
                || Set.of("tinyint", "bit", "enum", "set", "time", "year").contains(column.dataType())) {
            return false;
        }
        if (name.matches("(.*_)?code")
                && TABLE_OF_CODES.matcher(subjectOf(table)).find()) {
            return true;
        }
        if (column.isInteger() || Set.of("decimal", "float", "double").contains(column.dataType())) {
            return IN_NUMBER.matcher(name).find();
        }
        return (IN_TEXT.matcher(name).find() && !ABOUT_A_SECRET.matcher(name).find())
                || BAG_OF_SETTINGS.matcher(name).matches()
                || (name.equals("community") && subjectOf(table).contains("snmp"))
                || (name.matches("(.*_)?value(_.*)?")
                        && TABLE_OF_SETTINGS.matcher(subjectOf(table)).find());
    }

    private static String subjectOf(SourceTable table) {
        return Words.singular(Words.snakeCase(table.name().table()));
    }
}
