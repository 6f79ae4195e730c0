package dev.braidmq.embed;

import static java.util.Objects.requireNonNull;

import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.settings.RuleChange;
import dev.braidmq.engine.settings.Setting;
import dev.braidmq.engine.topic.Topics;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Text;
import dev.braidmq.engine.value.Value;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** The arguments that an application gives a mailbox. Each is checked as it is added. */
public record RuleArguments(RuleChange change) {
    public static RuleArguments none(boolean clearsOthers) {
        return new RuleArguments(new RuleChange(Map.of(), clearsOthers));
    }

    public RuleArguments withText(Setting setting, String text) {
        return with(setting, new Value.Chars(requireNonNull(text, setting.key())));
    }

    public RuleArguments withWhole(Setting setting, long number) {
        return with(setting, new Value.Whole(number));
    }

    public RuleArguments withMillis(Setting setting, Duration time) {
        return withWhole(setting, TimeUnit.MILLISECONDS.convert(time));
    }

    public RuleArguments withReal(Setting setting, double number) {
        return with(setting, new Value.Real(number));
    }

    public RuleArguments withFlag(Setting setting, boolean on) {
        return with(setting, new Value.Flag(on));
    }

    void giveTo(Address address, Session session) {
        Topics.Name topic = new Topics.Name(address.name(), false);
        switch (address.kind()) {
            case QUEUE -> session.queues().changeRules(address.name(), change);
            case TOPIC -> session.topics().changeRules(topic, change);
            case CHANNEL -> session.topics().changeRules(topic, new Topics.Name(address.channel(), false), change);
            case EXCHANGE, LIST ->
                throw Refusal.precondition("only queues, topics and channels have these settings; lead it to a queue");
        }
    }

    private RuleArguments with(Setting setting, Value value) {
        try {
            setting.check(value, setting.key());
        } catch (Refusal invalid) {
            throw new IllegalArgumentException(Text.printable(invalid.text()), invalid);
        }
        Map<String, Value> all = new LinkedHashMap<>(change.given());
        all.put(setting.argument(), value);
        return new RuleArguments(new RuleChange(all, change.clearsOthers()));
    }
}
