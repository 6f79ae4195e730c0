package dev.braidmq.spring;

import dev.braidmq.Message;
import dev.braidmq.MessageHandler;
import dev.braidmq.Source;
import dev.braidmq.SubscribeOptions;
import dev.braidmq.Subscription;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.stream.Stream;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.util.ReflectionUtils;

/** Subscribes what has {@link BraidHandler} once all beans are ready, and closes it before any is destroyed. */
final class Handlers implements SmartLifecycle {
    private static final Map<Class<?>, Function<Message, Object>> ARGUMENTS =
            Map.of(Message.class, message -> message, String.class, Message::text, byte[].class, Message::body);

    private final LazyBroker broker;
    private final ConfigurableApplicationContext context;
    private final List<Subscription> subscriptions = new ArrayList<>();
    private volatile boolean running;

    Handlers(LazyBroker broker, ConfigurableApplicationContext context) {
        this.broker = broker;
        this.context = context;
    }

    @Override
    public void start() {
        running = true;
        for (String name : context.getBeanNamesForType(Object.class, false, false)) {
            Class<?> type = AutoProxyUtils.determineTargetClass(context.getBeanFactory(), name);
            if (type != null && AnnotationUtils.isCandidateClass(type, BraidHandler.class)) {
                try {
                    subscribeAll(name, type);
                } catch (IllegalArgumentException e) {
                    throw new IllegalStateException("@BraidHandler in the bean '" + name + "': " + e.getMessage(), e);
                }
            }
        }
    }

    @Override
    public void stop() {
        subscriptions.forEach(Subscription::close);
        subscriptions.clear();
        running = false;
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    private void subscribeAll(String name, Class<?> type) {
        BraidHandler onType = AnnotatedElementUtils.findMergedAnnotation(type, BraidHandler.class);
        if (onType != null) {
            if (!(context.getBean(name) instanceof MessageHandler handler)) {
                throw new IllegalArgumentException("it is no MessageHandler; implement that, or annotate a method");
            }
            subscribe(onType, handler);
        }
        MethodIntrospector.MetadataLookup<BraidHandler> lookUp =
                method -> AnnotatedElementUtils.findMergedAnnotation(method, BraidHandler.class);
        MethodIntrospector.selectMethods(type, lookUp)
                .forEach((method, annotation) -> subscribe(annotation, handlerOf(context.getBean(name), method)));
    }

    /** The call goes through the bean's proxy, so that a transaction commits before the acknowledgement. */
    private static MessageHandler handlerOf(Object bean, Method declared) {
        Function<Message, Object> argument =
                declared.getParameterCount() == 1 ? ARGUMENTS.get(declared.getParameterTypes()[0]) : null;
        if (argument == null || declared.getReturnType() != void.class) {
            throw new IllegalArgumentException(
                    declared.getName() + " must return void, and take one Message, String or byte[]");
        }
        Method method = AopUtils.selectInvocableMethod(declared, bean.getClass());
        ReflectionUtils.makeAccessible(method);
        return message -> {
            try {
                method.invoke(bean, argument.apply(message));
            } catch (InvocationTargetException e) {
                ReflectionUtils.rethrowException(e.getTargetException());
            }
        };
    }

    private void subscribe(BraidHandler annotation, MessageHandler handler) {
        SubscribeOptions options = SubscribeOptions.defaults()
                .withConcurrency(Integer.parseInt(resolve(annotation.concurrency())))
                .withMaxAttempts(Integer.parseInt(resolve(annotation.maxAttempts())))
                .withBackoff(duration(annotation.backoff()), duration(annotation.maxBackoff()));
        String executor = resolve(annotation.executor());
        if (!executor.isEmpty()) {
            options = options.withExecutor(context.getBean(executor, Executor.class));
        }
        Source source = sourceOf(annotation);
        new SourceOptions(annotation, this::resolve).applyTo(broker.get(), source);
        subscriptions.add(broker.get().subscribe(source, options, handler));
    }

    private Source sourceOf(BraidHandler annotation) {
        String queue = resolve(annotation.queue());
        String topic = resolve(annotation.topic());
        String channel = resolve(annotation.channel());
        String list = resolve(annotation.list());
        long named =
                Stream.of(queue, topic, list).filter(name -> !name.isEmpty()).count();
        if (named != 1 || topic.isEmpty() != channel.isEmpty()) {
            throw new IllegalArgumentException("name one source: a queue, a topic with a channel, or a list");
        }
        if (!topic.isEmpty()) {
            return Source.channel(topic, channel);
        }
        return queue.isEmpty() ? Source.list(list) : Source.queue(queue);
    }

    private Duration duration(String attribute) {
        return DurationStyle.detectAndParse(resolve(attribute));
    }

    private String resolve(String attribute) {
        return context.getEnvironment().resolveRequiredPlaceholders(attribute);
    }
}
