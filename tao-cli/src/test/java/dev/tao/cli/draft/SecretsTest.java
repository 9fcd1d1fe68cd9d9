package dev.tao.cli.draft;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.cli.source.SourceTable;
import dev.tao.cli.source.SourceTable.Column;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SecretsTest {
    @ParameterizedTest
    @CsvSource({
        "users,password_digest,varchar,true",
        "users,smtpPassword,varchar,true",
        "users,user_pass,varchar,true",
        "users,salt,binary,true",
        "pollers,dbpass,varchar,true",
        "rules,bypass,varchar,false",
        "users,apikey,char,true",
        "users,private_key,text,true",
        "users,otp_backup_codes,json,true",
        "users,rss_token,varchar,true",
        "users,pin,int,true",
        "users,otp_code,int,true",
        "users,two_factor_code,int,true",
        "users,social_security_number,varchar,true",
        "users,cardnumber,varchar,true",
        "users,pswd,varchar,true",
        "users,signingkey,blob,true",
        "invitations,code,varchar,true",
        "settings,value,text,true",
        "users,settings,text,true",
        "users,password_changed_at,datetime,false",
        "users,token_count,int,false",
        "users,token_type,varchar,false",
        "users,secretary,varchar,false",
        "users,passport_country,char,false",
        "posts,author,varchar,false",
        "posts,keywords,text,false",
        "posts,hashtag,varchar,false",
        "countries,code,char,false",
        "readings,value,text,false"
    })
    void tellsAColumnByItsName(String table, String name, String type, boolean isSecret) {
        assertThat(Secrets.mayBeIn(named(table), new Column(name, 0, type, type, true, "", false)))
                .isEqualTo(isSecret);
    }

    @ParameterizedTest
    @CsvSource({
        "sessions,true",
        "personal_access_tokens,true",
        "ApiKeys,true",
        "password_resets,true",
        "oauth_auth_codes,true",
        "two_factor,true",
        "monkeys,false",
        "authors,false",
        "zip_codes,false"
    })
    void tellsATableByItsName(String table, boolean isSecret) {
        assertThat(Secrets.fill(named(table))).isEqualTo(isSecret);
    }

    private static SourceTable named(String table) {
        return new SourceTable(new SourceTable.Name("app", table), false, List.of(), List.of(), List.of(), 0);
    }
}
