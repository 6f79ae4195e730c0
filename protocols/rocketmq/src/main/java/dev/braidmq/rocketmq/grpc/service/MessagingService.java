package dev.braidmq.rocketmq.grpc.service;

import static dev.braidmq.rocketmq.grpc.call.Methods.Kind.PLAIN;
import static dev.braidmq.rocketmq.grpc.call.Methods.Kind.SEND;
import static dev.braidmq.rocketmq.grpc.call.Methods.Kind.STREAM;

import apache.rocketmq.v2.AckMessageRequest;
import apache.rocketmq.v2.ChangeInvisibleDurationRequest;
import apache.rocketmq.v2.EndTransactionRequest;
import apache.rocketmq.v2.ForwardMessageToDeadLetterQueueRequest;
import apache.rocketmq.v2.HeartbeatRequest;
import apache.rocketmq.v2.NotifyClientTerminationRequest;
import apache.rocketmq.v2.QueryAssignmentRequest;
import apache.rocketmq.v2.QueryRouteRequest;
import apache.rocketmq.v2.RecallMessageRequest;
import apache.rocketmq.v2.ReceiveMessageRequest;
import apache.rocketmq.v2.SendMessageRequest;
import apache.rocketmq.v2.TelemetryCommand;
import dev.braidmq.rocketmq.connection.RocketMqServer;
import dev.braidmq.rocketmq.grpc.call.GrpcServer;
import dev.braidmq.rocketmq.grpc.call.Methods;
import io.netty.channel.EventLoop;
import java.io.IOException;

/** The methods that are served. The proxy serves no others, but for those of lite topics. */
public final class MessagingService {
    private MessagingService() {}

    /** Starts a server for them. It waits for the loop, so it is for another thread to call. */
    public static GrpcServer start(RocketMqServer server, EventLoop loop) throws IOException {
        WholeBodies bodies = new WholeBodies();
        OutgoingMessages outgoing = new OutgoingMessages(server);
        Telemetry telemetry = new Telemetry(bodies, outgoing);
        Sends sends = new Sends(telemetry);
        Receives receives = new Receives(bodies, outgoing);
        Methods table = new Methods();
        table.add("QueryRoute", PLAIN, QueryRouteRequest.getDefaultInstance(), Routes::route);
        table.add("QueryAssignment", PLAIN, QueryAssignmentRequest.getDefaultInstance(), Routes::assign);
        table.add("Telemetry", STREAM, TelemetryCommand.getDefaultInstance(), telemetry::command);
        table.add("Heartbeat", PLAIN, HeartbeatRequest.getDefaultInstance(), telemetry::heartbeat);
        table.add(
                "NotifyClientTermination",
                PLAIN,
                NotifyClientTerminationRequest.getDefaultInstance(),
                telemetry::terminate);
        table.add("SendMessage", SEND, SendMessageRequest.getDefaultInstance(), sends::send);
        table.add("EndTransaction", PLAIN, EndTransactionRequest.getDefaultInstance(), Sends::endTransaction);
        table.add("RecallMessage", PLAIN, RecallMessageRequest.getDefaultInstance(), Sends::recall);
        table.add("ReceiveMessage", PLAIN, ReceiveMessageRequest.getDefaultInstance(), receives::receive);
        table.add("AckMessage", PLAIN, AckMessageRequest.getDefaultInstance(), Receipts::acknowledge);
        table.add(
                "ChangeInvisibleDuration",
                PLAIN,
                ChangeInvisibleDurationRequest.getDefaultInstance(),
                Receipts::changeInvisibility);
        table.add(
                "ForwardMessageToDeadLetterQueue",
                PLAIN,
                ForwardMessageToDeadLetterQueueRequest.getDefaultInstance(),
                Receipts::deadLetter);
        return new GrpcServer(server, table, loop);
    }
}
